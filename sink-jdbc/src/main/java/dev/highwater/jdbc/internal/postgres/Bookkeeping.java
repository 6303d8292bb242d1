package dev.highwater.jdbc.internal.postgres;

import dev.highwater.TableName;
import dev.highwater.jdbc.internal.Sql;
import dev.highwater.spi.SinkException;
import java.util.List;
import java.util.UUID;

/** The schema {@code highwater}: its tables, its format version, and its advisory locks. */
final class Bookkeeping {
  /** A consumer's row. */
  record Registration(int id, String name, String targetId) {
    /** The first half of this consumer's advisory locks. */
    int lockSpace() {
      return LOCKS + id;
    }
  }

  static final String SCHEMA = "highwater";

  private static final int FORMAT = 1;

  /** "HW" in the upper half, to stay clear of the application's own advisory locks. */
  private static final int LOCKS = 0x48570000;

  private static final String TABLES =
      """
      create table highwater.format (version integer not null);
      create table highwater.consumers (
        id integer generated always as identity primary key,
        name text not null unique,
        target_id text not null);
      create table highwater.checkpoints (
        consumer integer references highwater.consumers on delete cascade,
        stage text,
        queue text,
        next_offset bigint not null,
        state text not null,
        primary key (consumer, stage, queue));
      create table highwater.handled_rows (
        consumer integer,
        queue text,
        row_id uuid,
        position bytea not null,
        primary key (consumer, queue, row_id));
      create table highwater.notes (
        consumer integer references highwater.consumers on delete cascade,
        name text,
        value text not null,
        primary key (consumer, name));
      create table highwater.tables (
        id integer generated always as identity primary key,
        consumer integer not null references highwater.consumers on delete cascade,
        source_table text not null,
        target_table text not null unique,
        floor bytea not null,
        swept_at bytea not null,
        revision integer not null,
        created boolean not null,
        left_out text not null,
        key_columns text not null,
        former_key text not null,
        keyed_at bytea not null,
        absent text not null,
        recalled text not null,
        copied_at bytea not null,
        tampered boolean not null,
        unique (consumer, source_table));
      create table highwater.columns (
        table_id integer,
        name text,
        types text not null,
        retired text not null,
        state text not null,
        copied text not null,
        primary key (table_id, name));
      create table highwater.staged (
        table_id integer,
        snapshot bytea,
        id text collate "C",
        body bytea not null,
        primary key (table_id, snapshot, id));
      create table highwater.row_marks (
        table_id integer,
        row_key bytea,
        deleted_at bytea not null,
        row_version bytea not null,
        older_columns bytea not null,
        primary key (table_id, row_key));
      create table highwater.parked (
        consumer integer references highwater.consumers on delete cascade,
        id text collate "C",
        queue text not null,
        queue_offset bigint not null,
        source_table text,
        position bytea not null,
        handler text,
        row_id text,
        cause text not null,
        body bytea not null,
        parked_at timestamptz not null default now(),
        primary key (consumer, id));
      create index on highwater.parked (consumer, position, id)""";

  private Bookkeeping() {}

  static boolean exists(Sql sql) {
    return Catalog.find(sql, new TableName(SCHEMA, "format")).isPresent();
  }

  static void requireFormat(Sql sql) {
    int format = sql.first("select version from highwater.format", row -> row.getInt(1)).orElse(0);
    if (format != FORMAT) {
      throw SinkException.blocking(
          "The target's schema highwater has format version "
              + format
              + ", and this release reads "
              + FORMAT
              + ". Run the release that wrote it, or a later one.");
    }
  }

  static Registration register(Sql sql, String consumer) {
    lockDefinitions(sql);
    if (!Catalog.hasSchema(sql, SCHEMA)) {
      sql.define(List.of("CREATE SCHEMA " + SCHEMA));
    }
    if (!exists(sql)) {
      sql.execute(TABLES);
      sql.update("insert into highwater.format values (?)", FORMAT);
    }
    requireFormat(sql);
    Sql.RowReader<Registration> reader =
        row -> new Registration(row.getInt(1), consumer, row.getString(2));
    String newId = UUID.randomUUID().toString().substring(24);
    return sql.first(
            "select id, target_id from highwater.consumers where name = ?", reader, consumer)
        .or(
            () ->
                sql.first(
                    "insert into highwater.consumers (name, target_id) values (?, ?) returning id, target_id",
                    reader,
                    consumer,
                    newId))
        .orElseThrow();
  }

  /**
   * Lets one transaction at a time create or alter tables, and keeps it from queueing readers for
   * long.
   */
  static void lockDefinitions(Sql sql) {
    sql.execute("select pg_advisory_xact_lock(" + LOCKS + ", 0); set local lock_timeout = '5s'");
  }
}
