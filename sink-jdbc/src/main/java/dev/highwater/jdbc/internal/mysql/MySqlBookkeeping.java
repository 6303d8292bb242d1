package dev.highwater.jdbc.internal.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.highwater.TableName;
import dev.highwater.jdbc.internal.MirrorOptions;
import dev.highwater.jdbc.internal.Sql;
import dev.highwater.spi.SinkException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The tables {@code highwater_*}, their format version, and the lock on all definitions. */
final class MySqlBookkeeping {
  static final String PREFIX = "highwater_";

  private static final int FORMAT = 1;

  /** The format comes last, so that it vouches for the others. */
  private static final String TABLES =
      """
      consumers (id int auto_increment primary key, name varchar(255) not null unique, target_id varchar(32) not null);
      locks (id bigint primary key);
      checkpoints (consumer int, stage varchar(64), queue varchar(512), next_offset bigint not null,
        state mediumtext not null, primary key (consumer, stage, queue));
      handled_rows (consumer int, queue varchar(512), row_id varchar(36), position varbinary(24) not null,
        primary key (consumer, queue, row_id));
      notes (consumer int, name varchar(760), value mediumtext not null, primary key (consumer, name));
      tables (id int auto_increment primary key, consumer int not null, source_table varchar(512) not null,
        target_table varchar(512) not null unique, floor varbinary(24) not null, swept_at varbinary(24) not null,
        revision int not null, created boolean not null, left_out mediumtext not null, key_columns text not null,
        former_key text not null, keyed_at varbinary(24) not null, absent mediumtext not null,
        recalled mediumtext not null, copied_at varbinary(24) not null, tampered boolean not null,
        unique (consumer, source_table));
      columns (table_id int, name varchar(255), types text not null, retired text not null,
        state varchar(16) not null, copied text not null, primary key (table_id, name));
      staged (table_id int, snapshot varbinary(24), id varchar(36), body longblob not null,
        primary key (table_id, snapshot, id));
      row_marks (table_id int, row_key varbinary(256), deleted_at varbinary(24) not null,
        row_version varbinary(24) not null, older_columns mediumblob not null, primary key (table_id, row_key));
      parked (consumer int, id varchar(700), queue varchar(512) not null, queue_offset bigint not null,
        source_table varchar(512), position varbinary(24) not null, handler text, row_id text,
        cause mediumtext not null, body longblob not null, parked_at timestamp not null default current_timestamp,
        primary key (consumer, id), index (consumer, position, id));
      format (version int primary key)""";

  private MySqlBookkeeping() {}

  static List<TableName> tables(Server server) {
    return Stream.of(TABLES.split(";\n"))
        .map(table -> new TableName(server.database(), PREFIX + table.split(" ", 2)[0]))
        .toList();
  }

  static boolean exists(Sql sql, Server server) {
    return sql.first(
            "select 1 from information_schema.tables where table_schema = ? and table_name = ?",
            row -> true,
            server.database(),
            PREFIX + "format")
        .isPresent();
  }

  /** Returns the stored format version, if there is one yet, and refuses another release's. */
  static Optional<Integer> checkedFormat(Sql sql, Server server) {
    Optional<Integer> format =
        sql.first("select version from " + server.bookkeeping("format"), row -> row.getInt(1));
    if (format.isPresent() && format.get() != FORMAT) {
      throw SinkException.blocking(
          "The target's tables highwater_* have format version "
              + format.get()
              + ", and this release reads "
              + FORMAT
              + ". Run the release that wrote them, or a later one.");
    }
    return format;
  }

  static MySqlStore register(Sql sql, Server server, String consumer, MirrorOptions options) {
    lockDefinitions(sql, server);
    if (!exists(sql, server)) {
      sql.define(
          Stream.of(TABLES.split(";\n"))
              .map(table -> table.split(" ", 2))
              .map(
                  table ->
                      "CREATE TABLE IF NOT EXISTS "
                          + server.bookkeeping(table[0])
                          + " "
                          + table[1]
                          + server.tableOptions())
              .toList());
    }
    if (checkedFormat(sql, server).isEmpty()) {
      sql.update("insert into " + server.bookkeeping("format") + " values (?)", FORMAT);
    }
    Supplier<Optional<MySqlStore>> find =
        () ->
            sql.first(
                "select id, target_id from " + server.bookkeeping("consumers") + " where name = ?",
                row -> new MySqlStore(server, row.getInt(1), consumer, row.getString(2), options),
                consumer);
    return find.get()
        .orElseGet(
            () -> {
              sql.update(
                  "insert into "
                      + server.bookkeeping("consumers")
                      + " (name, target_id) values (?, ?)",
                  consumer,
                  UUID.randomUUID().toString().substring(24));
              MySqlStore store = find.get().orElseThrow();
              store.createLocks(sql);
              return store;
            });
  }

  /** DDL commits, so this lock has to be the session's and not the transaction's. */
  static void lockDefinitions(Sql sql, Server server) {
    String name = "'highwater " + UUID.nameUUIDFromBytes(server.database().getBytes(UTF_8)) + "'";
    if (!sql.first("select get_lock(" + name + ", 20)", row -> row.getBoolean(1)).orElseThrow()) {
      throw new SinkException(
          SinkException.Kind.PASSING, "Another sink is altering the target's tables.", null);
    }
    sql.onClose("do release_lock(" + name + ")");
  }
}
