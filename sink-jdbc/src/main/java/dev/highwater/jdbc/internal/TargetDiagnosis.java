package dev.highwater.jdbc.internal;

import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.spi.Check.Finding;
import dev.highwater.spi.SinkException;
import dev.highwater.spi.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Checks a target for one consumer. It only reads, in transactions that it rolls back. */
public final class TargetDiagnosis {
  private static final String CONNECTION = "connection";
  private static final int UNREGISTERED = -1;

  private final Target target;
  private final TargetProbe probe;

  private TargetDiagnosis(Target target) {
    this.target = target;
    this.probe = target.dialect().probe();
  }

  /** {@code dialects} takes a product's name or a URL's scheme. */
  public static List<Verdict> run(
      ConnectionSource connections,
      Function<String, Dialect> dialects,
      MirrorOptions options,
      String consumer,
      List<TableSchema> tables) {
    try (Target target = Target.reach(connections, dialects)) {
      return new TargetDiagnosis(target).verdicts(options, consumer, tables);
    } catch (SinkException e) {
      return unreachable(e);
    }
  }

  private static List<Verdict> unreachable(SinkException failure) {
    Finding finding =
        failure.kind() == SinkException.Kind.BLOCKING
            ? Verdict.finding(failure)
            : new Finding(
                String.valueOf(failure.getMessage()),
                "Check the URL, and that the server runs and can be reached from here.");
    return List.of(Verdict.of(CONNECTION, Verdict.Level.PROBLEM, List.of(finding)));
  }

  private List<Verdict> verdicts(MirrorOptions options, String consumer, List<TableSchema> tables) {
    Dialect.Store anyone = reading(sql -> probe.store(sql, UNREGISTERED));
    List<Verdict> verdicts = new ArrayList<>(List.of(Verdict.ok(CONNECTION, "")));
    verdicts.add(Verdict.required("server", () -> reading(probe::server)));
    Verdict books = Verdict.required("bookkeeping", () -> reading(probe::bookkeeping));
    verdicts.add(books);
    if (books.level() != Verdict.Level.OK && reading(probe::hasBookkeeping)) {
      verdicts.add(Verdict.skipped("tables", "The bookkeeping comes first."));
      return verdicts;
    }
    TableReview review =
        reading(
            sql ->
                probe.hasBookkeeping(sql)
                    ? new TableReview(
                        sql, probe, probe.store(sql, id(sql, anyone, consumer)), true, options)
                    : new TableReview(sql, probe, anyone, false, options));
    if (tables.isEmpty()) {
      for (TableName table : review.known()) {
        examine(review, sql -> review.permissions(sql, table));
      }
    }
    for (TableSchema schema : tables) {
      examine(review, sql -> review.claim(sql, schema));
    }
    for (TableSchema schema : tables) {
      examine(review, sql -> review.table(sql, schema));
    }
    verdicts.addAll(review.verdicts(!tables.isEmpty()));
    return verdicts;
  }

  private static int id(Sql sql, Dialect.Store store, String consumer) {
    return sql.first(
            "select id from " + store.bookkeeping("consumers") + " where name = ?",
            row -> row.getInt(1),
            consumer)
        .orElse(UNREGISTERED);
  }

  /** A table that is refused does not hide the others. A lost server ends the diagnosis. */
  private void examine(TableReview review, Consumer<Sql> look) {
    try (Sql sql = target.begin()) {
      look.accept(sql);
    } catch (SinkException e) {
      if (e.kind() == SinkException.Kind.PASSING) {
        throw e;
      }
      review.refused(e);
    }
  }

  private <T> T reading(Function<Sql, T> question) {
    try (Sql sql = target.begin()) {
      return question.apply(sql);
    }
  }
}
