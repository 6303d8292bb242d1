/** Wording that the commands share. */
@NullMarked
package dev.highwater.cli.text;

import org.jspecify.annotations.NullMarked;
