package dev.highwater.capture;

import java.util.Optional;
import java.util.OptionalLong;

/**
 * How much log a source keeps for the agent, and how far behind the agent is.
 *
 * @param retained whether the log is kept from where the agent would go on: the slot exists and is
 *     valid, or the binlog reaches back that far
 * @param active whether an agent reads the log now
 * @param retainedBytes the WAL that the slot holds back, or the size of the whole binlog
 * @param lagBytes the log beyond the slot's confirmed position, or beyond the agent's saved one
 * @param trouble a sentence that says why the agent cannot go on from where it was
 */
public record LogUse(
    boolean retained,
    boolean active,
    OptionalLong retainedBytes,
    OptionalLong lagBytes,
    Optional<String> trouble) {}
