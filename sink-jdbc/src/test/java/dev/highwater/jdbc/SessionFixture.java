package dev.highwater.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.highwater.Change;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.spi.Outcome;
import dev.highwater.spi.SinkException;
import dev.highwater.spi.SinkSession;
import dev.highwater.spi.SinkTransaction;
import dev.highwater.spi.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/** Sessions on a target of any kind. */
abstract class SessionFixture {
  private final List<SinkSession> sessions = new ArrayList<>();
  private SinkSession session;

  abstract JdbcSink sink();

  @AfterEach
  void closeSessions() {
    sessions.forEach(SinkSession::close);
  }

  /** Later writes go through this session. */
  SinkSession open(JdbcSink sink, String consumer) {
    session = sink.open(consumer);
    sessions.add(session);
    return session;
  }

  @SafeVarargs
  final Outcome write(Change<Row>... changes) {
    return write(List.of(changes));
  }

  Outcome write(List<Change<Row>> changes) {
    return write(session(), changes);
  }

  /** Tries again as the runtime does, when a write finds that its table must be prepared anew. */
  static Outcome write(SinkSession session, List<Change<Row>> changes) {
    for (int tries = 1; ; tries++) {
      try {
        return writeOnce(session, changes);
      } catch (SinkException e) {
        if (e.kind() != SinkException.Kind.PASSING || tries == 5) {
          throw e;
        }
      }
    }
  }

  SinkSession session() {
    return session == null ? open(sink(), "test") : session;
  }

  long sweep(SourceTable table, Position snapshot) {
    try (SinkTransaction transaction = session().begin()) {
      long removed = transaction.sweep(table.schema.name(), snapshot, List.of());
      transaction.commit();
      return removed;
    }
  }

  /** Returns what {@code doctor} finds in one check, each finding with its fix on the next line. */
  static List<String> findings(
      JdbcSink sink, String consumer, String check, SourceTable... tables) {
    List<Verdict> verdicts =
        sink.diagnose(consumer, Stream.of(tables).map(table -> table.schema).toList());
    Verdict verdict =
        verdicts.stream()
            .filter(each -> each.check().equals(check))
            .findFirst()
            .orElseThrow(() -> new AssertionError("No " + check + " among " + verdicts));
    assertThat(verdict.level())
        .isEqualTo(verdict.findings().isEmpty() ? Verdict.Level.OK : Verdict.Level.PROBLEM);
    return verdict.findings().stream().map(each -> each.problem() + "\n" + each.fix()).toList();
  }

  /** Expects the change to stop the queue, and returns the SQL that the message ends in. */
  String stopFor(Change<Row> change) {
    SinkException stop = assertThrows(SinkException.class, () -> write(change));
    assertThat(stop.kind()).isEqualTo(SinkException.Kind.BLOCKING);
    assertThat(stop).hasMessageContaining("run: ");
    return stop.getMessage().substring(stop.getMessage().lastIndexOf("run: ") + "run: ".length());
  }

  private static Outcome writeOnce(SinkSession session, List<Change<Row>> changes) {
    changes.forEach(change -> session.prepare(change.origin().schema()));
    try (SinkTransaction transaction = session.begin()) {
      Outcome outcome = transaction.write(changes);
      transaction.commit();
      return outcome;
    }
  }
}
