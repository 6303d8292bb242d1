package dev.highwater.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class MySqlGuardsIT extends MySqlFixture implements GuardsContract {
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
        "create trigger %s after insert on %s for each row %s".formatted(name, table, statement));
  }

  @Override
  public String bookkeeping(String table) {
    return "highwater_" + table;
  }

  @Test
  void lostBookkeepingIsNotBlamedOnARow() {
    write(NARROW.upsert("1", "1"));
    execute("rename table highwater_row_marks to aside");
    try {
      assertThatThrownBy(() -> write(NARROW.upsert("1", "2")))
          .hasMessageContainingAll("lost Highwater's bookkeeping", "restart the pipeline");
    } finally {
      execute("rename table aside to highwater_row_marks");
    }
  }

  @Test
  void aBeforeTriggerStopsUnlessItsNameSaysThatItIsMeant() {
    execute(
        "create table t (id int primary key, v int, own int)",
        "create trigger touch before insert on t for each row set new.v = 0",
        "create trigger own_hw_keep before insert on t for each row set new.own = 9");
    execute(stopFor(NARROW.upsert("1", "1")));
    write(NARROW.upsert("1", "1"));
    assertThat(query("select v, own from t")).containsExactly("1|9");
  }

  @Test
  void thePipelinesOwnSourceIsRefusedAndItsNeighboursAreNot() throws SQLException {
    execute("create table t (id int primary key)");
    String name = target.name() + ".t";
    SourceTable table = SourceTable.mysql(name, "id:int");
    try (Connection agent = target.connect();
        Statement statement = agent.createStatement()) {
      UUID lock = UUID.nameUUIDFromBytes((target.name() + "/test").getBytes(UTF_8));
      statement.execute("do get_lock('highwater " + lock + "', 1)");
      assertThat(findings(sink(), "test", "tables", table))
          .singleElement()
          .asString()
          .contains(
              "captured by this same pipeline", "its agent is connection", "another database");
      assertThat(findings(sink(), "another", "tables", table)).isEmpty();
      assertThatThrownBy(() -> write(table.upsert("1")))
          .hasMessageContaining("captured by this same pipeline");
      assertThat(query("show columns from t")).hasSize(1);
      open(sink().table(name, name + "_copy"), "test");
      assertThat(write(table.upsert("1")).written()).isEqualTo(1);
      open(sink(), "another");
      assertThat(write(table.upsert("1")).written()).isEqualTo(1);
    }
  }
}
