/** Looks at each leg of a pipeline, judges where it is stuck, and shows that. */
@NullMarked
package dev.highwater.cli.status;

import org.jspecify.annotations.NullMarked;
