package dev.highwater.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

class StoredBookkeepingIT extends StoredBookkeepingContract {
  private final LocalDatabase target = LocalPostgres.shared().createDatabase("stored");

  @AfterEach
  void drop() {
    target.close();
  }

  @Override
  JdbcSink sink() {
    return JdbcSink.at(target.url()).user(target.user());
  }

  @Override
  Path sample() {
    return SAMPLES.resolve("postgresql.sql");
  }

  @Override
  void empty() {
    target.execute(
        "drop schema if exists shop, highwater cascade",
        "alter database " + target.name() + " set search_path = shop");
  }

  @Override
  void execute(String... sql) {
    target.execute(sql);
  }

  @Override
  List<String> query(String sql) {
    return target.query(sql);
  }

  /** Leaves out comments, psql's commands, and settings that older servers lack. */
  @Override
  String dump() throws Exception {
    Process dump =
        new ProcessBuilder(
                "pg_dump",
                "--column-inserts",
                "--no-owner",
                "--username=" + target.user(),
                target.url().substring("jdbc:".length()))
            .redirectErrorStream(true)
            .start();
    String text = new String(dump.getInputStream().readAllBytes(), UTF_8);
    assertThat(dump.waitFor()).as(text).isZero();
    return text.lines()
        .filter(line -> !line.matches("(--|\\\\|SET ).*|"))
        .collect(joining("\n", "", "\n"));
  }

  @Override
  void restore(String dump) {
    target.execute(dump);
  }

  @Override
  String narrowTotals() {
    return "create schema shop; create table shop.totals (id int primary key, n bigint constraint small check (n < 1000))";
  }

  @Override
  String widenTotals() {
    return "alter table totals drop constraint small";
  }

  @Override
  String parkedTable() {
    return "highwater.parked";
  }

  @Override
  String journal() {
    return "shop.journal";
  }
}
