package dev.highwater.soak;

import dev.highwater.capture.Agent;
import dev.highwater.capture.Capture;
import dev.highwater.capture.mysql.MySqlSource;
import dev.highwater.capture.postgres.PostgresSource;
import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.servers.LocalMySql;
import dev.highwater.servers.LocalPostgres;
import java.nio.file.Path;

/** The capture agent, with its defaults. */
final class AgentProcess {
  /** Low enough for faults to land inside a backfill. */
  private static final int BACKFILL_RATE = 1_000;

  private AgentProcess() {}

  /** Takes the name server, the source's URL and the state's folder. */
  public static void main(String[] args) throws InterruptedException {
    String url = args[1];
    try (Agent agent =
        Capture.named(Rig.NAME)
            .from(
                url.startsWith("jdbc:mysql:")
                    ? MySqlSource.at(url).user(LocalMySql.USER).tables(Table.PATTERN)
                    : PostgresSource.at(url).user(LocalPostgres.USER).tables(Table.PATTERN))
            .to(BrokerAccess.at(args[0]))
            .stateDir(Path.of(args[2]))
            .backfillRate(BACKFILL_RATE)
            .start()) {
      agent.await();
    }
  }
}
