/** Writes a first configuration, from two URLs or from a Debezium connector's settings. */
@NullMarked
package dev.highwater.cli.init;

import org.jspecify.annotations.NullMarked;
