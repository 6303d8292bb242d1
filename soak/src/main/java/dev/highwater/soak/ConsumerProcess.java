package dev.highwater.soak;

import dev.highwater.Change;
import dev.highwater.Notice;
import dev.highwater.Row;
import dev.highwater.jdbc.JdbcSink;
import dev.highwater.redis.RedisDedupe;
import dev.highwater.runtime.Handler;
import dev.highwater.runtime.Highwater;
import dev.highwater.runtime.Pipeline;
import dev.highwater.runtime.RocketMq;
import dev.highwater.servers.LocalPostgres;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** A mirror with Redis, and a transactional handler that writes down each change that it gets. */
final class ConsumerProcess {
  /** No key keeps a change from being written twice: that is left to Highwater. */
  static final String[] SCHEMA = {
    """
    CREATE TABLE handled (
      n bigserial PRIMARY KEY, tbl text, op text, id bigint, stamp bigint, process text)
    """,
    "CREATE TABLE holes (at timestamptz DEFAULT now())"
  };

  private ConsumerProcess() {}

  /** Takes this process's name, the name server, and the URLs of the target and of Redis. */
  public static void main(String[] args) throws InterruptedException {
    try (Pipeline pipeline =
        describe(args[0], args[1], args[2]).dedupe(RedisDedupe.at(args[3])).start()) {
      pipeline.await();
    }
  }

  static Highwater describe(String process, String nameServer, String targetUrl) {
    Handler.Builder<Row> audited =
        Handler.on(Table.AUDITED.stream().map(Table::qualified).toArray(String[]::new));
    return Highwater.pipeline(Rig.NAME)
        .from(RocketMq.at(nameServer))
        .to(JdbcSink.at(targetUrl).user(LocalPostgres.USER))
        .mirror(Table.PATTERN)
        .handlers(
            audited.named("count").batch((changes, target) -> count(changes, process, target)),
            audited.named("holes").notices(ConsumerProcess::noteHole));
  }

  private static void count(List<Change<Row>> changes, String process, Connection target)
      throws SQLException {
    try (PreparedStatement insert =
        target.prepareStatement(
            "INSERT INTO handled (tbl, op, id, stamp, process) VALUES (?, ?, ?, ?, ?)")) {
      for (Change<Row> change : changes) {
        insert.setString(1, change.table().name());
        insert.setString(2, change.operation().name());
        insert.setLong(
            3, change instanceof Change.Truncate ? 0 : change.key().get("id", Long.class));
        insert.setObject(
            4,
            change instanceof Change.Upsert<Row> upsert
                ? upsert.row().get("stamp", Long.class)
                : Long.valueOf(0));
        insert.setString(5, process);
        insert.addBatch();
      }
      insert.executeBatch();
    }
  }

  private static void noteHole(Notice notice, Connection target) throws SQLException {
    if (notice instanceof Notice.Hole) {
      try (Statement insert = target.createStatement()) {
        insert.execute("INSERT INTO holes DEFAULT VALUES");
      }
    }
  }
}
