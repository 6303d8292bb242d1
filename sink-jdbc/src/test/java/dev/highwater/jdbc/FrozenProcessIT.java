package dev.highwater.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.spi.Checkpoint;
import dev.highwater.spi.SinkException;
import dev.highwater.spi.SinkTransaction;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A process that stops inside its transactions must not hold up the others for long. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FrozenProcessIT extends SinkFixture {
  private static final String STAGE = "handlers";
  private static final String NOTE_LIMIT =
      "insert into limits (setting) values (current_setting('lock_timeout'))";

  @Test
  void aQueuesNewOwnerEndsTheTransactionThatHoldsItAndNoOther() throws SQLException {
    target.execute("create table log (entry text)");
    try (SinkTransaction first = session().begin()) {
      first.ledger().claim(STAGE, "taken");
      first.ledger().claim(STAGE, "kept");
      first.commit();
    }
    try (SinkTransaction frozen = handling("taken");
        SinkTransaction slow = handling("kept");
        SinkTransaction next = open(sink(), "test").begin()) {
      next.ledger().takeOver(STAGE, "taken");

      assertThat(next.ledger().claim(STAGE, "taken").nextOffset()).isZero();
      assertThatThrownBy(frozen::commit)
          .isInstanceOfSatisfying(
              SinkException.class, e -> assertThat(e.kind()).isEqualTo(SinkException.Kind.PASSING));
      slow.commit();
    }
    assertThat(target.query("select entry from log")).containsExactly("kept");
  }

  @Test
  void theMirrorsWaitsForLocksEndBeforeAFrozenHolderDoesAndHandlersKeepTheirOwnLimit()
      throws SQLException {
    SourceTable table = new SourceTable("public.t", "id:integer");
    session().prepare(table.schema);
    target.execute(
        "create table limits (place serial, setting text)",
        "create function note() returns trigger language plpgsql as $$ begin %s; return null; end $$"
            .formatted(NOTE_LIMIT),
        "create trigger note after insert on t for each row execute function note()");
    open(JdbcSink.at(target.url() + "?options=-c%20lock_timeout=2h").user(target.user()), "test");

    write(table.upsert("1"));
    try (SinkTransaction handler = session().begin()) {
      execute(handler, NOTE_LIMIT);
      handler.commit();
    }

    assertThat(target.query("select setting from limits order by place"))
        .containsExactly("30s", "2h");
  }

  private SinkTransaction handling(String queue) throws SQLException {
    SinkTransaction transaction = session().begin();
    transaction.ledger().claim(STAGE, queue);
    execute(transaction, "insert into log values ('" + queue + "')");
    transaction.ledger().save(new Checkpoint(STAGE, queue, 7, "moved"));
    return transaction;
  }

  private static void execute(SinkTransaction transaction, String sql) throws SQLException {
    try (Statement statement = transaction.connection().orElseThrow().createStatement()) {
      statement.execute(sql);
    }
  }
}
