package dev.highwater.cli.status;

/**
 * One thing that is wrong.
 *
 * @param leg the name of the {@link Leg} that it is about
 * @param sentence says where the pipeline is stuck or behind
 * @param detail the server's own words, or what to do
 */
record Finding(String leg, Level level, String sentence, String detail) {}
