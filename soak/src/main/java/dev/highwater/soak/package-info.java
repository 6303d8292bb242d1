/** The fault soak: a random workload, random faults, and checks that trust nothing of Highwater. */
@NullMarked
package dev.highwater.soak;

import org.jspecify.annotations.NullMarked;
