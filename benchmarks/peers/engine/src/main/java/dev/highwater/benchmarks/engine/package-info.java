/** Debezium's engine as a contender. */
@NullMarked
package dev.highwater.benchmarks.engine;

import org.jspecify.annotations.NullMarked;
