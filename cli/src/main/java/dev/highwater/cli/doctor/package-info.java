/** What {@code highwater doctor} makes of a broker, and how it prints verdicts. */
@NullMarked
package dev.highwater.cli.doctor;

import org.jspecify.annotations.NullMarked;
