package dev.highwater.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.runtime.Highwater;
import dev.highwater.runtime.Pipeline;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;

class GuardsIT extends PipelineFixture implements GuardsContract {
  @Override
  public SessionFixture fixture() {
    return this;
  }

  @Override
  public void execute(String... statements) {
    target.execute(statements);
  }

  @Override
  public List<String> query(String statement) {
    return target.query(statement);
  }

  @Override
  public void afterInsert(String table, String name, String statement) {
    execute(
        "create function %s_inner(new %s) returns void language plpgsql as 'begin %s; end'"
            .formatted(name, table, statement),
        "create function %1$s() returns trigger language plpgsql as 'begin perform %1$s_inner(new); return null; end'"
            .formatted(name),
        "create trigger %1$s after insert on %2$s for each row execute function %1$s()"
            .formatted(name, table));
  }

  @Override
  public String bookkeeping(String table) {
    return "highwater." + table;
  }

  @Test
  void aTargetThatIsMadeAnewIsLeftToARestoreUntilItHasNewBookkeeping() {
    publish(0, NARROW.upsert("1", "1"));
    start(Highwater.pipeline("test").to(sink()).mirror("public.*"));
    awaitRows("select v from t", "1");

    // It may deadlock with the pipeline's upkeep.
    eventually(() -> execute("drop schema highwater cascade"));
    execute("drop table t");
    publish(0, NARROW.upsert("2", "2"));
    eventually(() -> assertThat(pipeline.status().toString()).contains("restart the pipeline"));
    assertThat(query("select nspname from pg_namespace where nspname = 'highwater'")).isEmpty();

    open(sink(), "other");
    awaitRows("select name from highwater.consumers order by id", "other", "test");
    awaitRows("select v from t where id = 2", "2");
    eventually(() -> assertThat(pipeline.status().state()).isEqualTo(Pipeline.State.RUNNING));
  }

  @Test
  void lostBookkeepingIsNotBlamedOnARow() {
    write(NARROW.upsert("1", "1"));
    execute("drop table highwater.row_marks");

    assertThatThrownBy(() -> write(NARROW.upsert("1", "2")))
        .hasMessageContainingAll("lost Highwater's bookkeeping", "restart the pipeline");
  }

  @Test
  void aBeforeTriggerStopsUnlessItIsOffOrMeantAlsoOnAPartition() {
    execute(
        "create table t (id int primary key, v int) partition by range (id)",
        "create table low partition of t for values from (0) to (10)",
        "create function touch() returns trigger language plpgsql as 'begin new.v = 0; return new; end'",
        "create trigger touch before insert on low for each row execute function touch()");
    execute(stopFor(NARROW.upsert("1", "1")));
    write(NARROW.upsert("1", "1"));
    execute("alter table low enable replica trigger touch");
    open(sink(), "test");
    write(NARROW.upsert("2", "2"));
    execute("alter table low enable always trigger touch");
    open(sink(), "test");
    write(NARROW.upsert("3", "3"));
    assertThat(query("select v from t order by id")).containsExactly("1", "2", "0");
  }

  private void assertRefusedAsSource(JdbcSink sink, String consumer) {
    assertThat(findings(sink, consumer, "tables", NARROW))
        .singleElement()
        .asString()
        .contains("captured by this same pipeline", "slot own_shop", "another database");
    open(sink, consumer);
    assertThatThrownBy(() -> write(NARROW.upsert("1", "1")))
        .hasMessageContaining("captured by this same pipeline");
    assertThat(query("select attname from pg_attribute where attname = '_hw_version'")).isEmpty();
  }

  @Test
  void thePipelinesOwnSourceIsRefusedAndItsNeighboursAreNot() throws SQLException {
    execute(
        "create table t (id int primary key, v int)",
        "create table captured (id int primary key, v int)",
        "create table copy (id int primary key, v int)",
        "create publication own_shop for table t, captured",
        "create publication everything for all tables");
    try (Connection agent =
        DriverManager.getConnection(
            target.url()
                + "?replication=database&assumeMinServerVersion=9.4&preferQueryMode=simple&ApplicationName=highwater%20reading",
            target.user(),
            "")) {
      agent
          .unwrap(PGConnection.class)
          .getReplicationAPI()
          .createReplicationSlot()
          .logical()
          .withSlotName("own_shop")
          .withOutputPlugin("pgoutput")
          .withTemporaryOption()
          .make();
      assertRefusedAsSource(sink(), "Own-Shop");
      assertRefusedAsSource(sink(), "reading");
      assertRefusedAsSource(sink().table("public.t", "public.captured"), "Own-Shop");
      assertThat(findings(sink(), "another", "tables", NARROW)).isEmpty();
      open(sink(), "another");
      assertThat(write(NARROW.upsert("1", "1")).written()).isEqualTo(1);
      open(sink().table("public.t", "public.copy"), "Own-Shop");
      assertThat(write(NARROW.upsert("1", "1")).written()).isEqualTo(1);
    } finally {
      execute("drop publication own_shop, everything");
    }
  }

  @Test
  void aStrictSchemaNamesAllMissingTablesOfABatch() {
    publish(0, PARENT.upsert("1"));
    publish(0, CHILD.upsert("5", "1"));
    start(Highwater.pipeline("test").to(sink().strictSchema()).mirror("public.*"));
    eventually(
        () ->
            assertThat(pipeline.status().toString())
                .contains(
                    "CREATE TABLE \"public\".\"parent\"", "CREATE TABLE \"public\".\"child\""));
  }

  @Test
  void aRoutinesOwnSearchPathSaysWhichTableItsBareNameIs() {
    write(NARROW.upsert("1", "1"));
    execute("create schema audit", "create table audit.t (id int)");
    afterInsert("t", "noting", "insert into t values (new.id)");
    execute("alter function noting_inner set search_path = audit");
    open(sink(), "test");
    write(NARROW.upsert("2", "2"));
    assertThat(query("select id from audit.t")).containsExactly("2");

    execute("alter function noting_inner set search_path = public");
    open(sink(), "test");
    assertThat(stopFor(NARROW.upsert("3", "3"))).contains("DISABLE TRIGGER noting");
  }
}
