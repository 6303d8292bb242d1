package dev.highwater.capture;

import dev.highwater.TableName;

/**
 * A table that the source's patterns select, whether or not it can be captured.
 *
 * @param hasKey whether it has a primary key, or a unique key that stands in for one
 * @param logged false for PostgreSQL's unlogged tables
 */
public record SourceTable(TableName name, boolean hasKey, boolean logged) {}
