package dev.highwater.runtime;

import java.time.Duration;

/**
 * What one queue holds that a pipeline has not had.
 *
 * @param messages heartbeats included
 * @param waited how long the broker has held the first of them
 * @param delay how long ago the source committed the first of them, or with none waiting, the last
 *     one that the agent sent. It compares two machines' clocks
 */
public record Backlog(String queue, long messages, Duration waited, Duration delay) {}
