/** Debezium's JDBC sink as a contender. */
@NullMarked
package dev.highwater.benchmarks.sink;

import org.jspecify.annotations.NullMarked;
