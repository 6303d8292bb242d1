/**
 * What the peers' processes share with the harness. It needs only the JDK and RocketMQ's client.
 */
@NullMarked
package dev.highwater.benchmarks.shared;

import org.jspecify.annotations.NullMarked;
