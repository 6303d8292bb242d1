/** The messages of Debezium, RocketMQ Connect and Canal. */
@NullMarked
package dev.highwater.formats.peer;

import org.jspecify.annotations.NullMarked;
