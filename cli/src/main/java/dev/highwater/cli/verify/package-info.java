/** Compares a source with its mirror while both are written to, and mends the rows that differ. */
@NullMarked
package dev.highwater.cli.verify;

import org.jspecify.annotations.NullMarked;
