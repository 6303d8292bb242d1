package dev.highwater.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.runtime.Highwater;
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
}
