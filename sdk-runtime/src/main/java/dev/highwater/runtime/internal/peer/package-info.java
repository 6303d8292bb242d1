/** The order of other producers' changes. */
@NullMarked
package dev.highwater.runtime.internal.peer;

import org.jspecify.annotations.NullMarked;
