package dev.highwater.benchmarks;

import static java.util.stream.Collectors.joining;

import dev.highwater.benchmarks.shared.Shape;
import dev.highwater.servers.LocalDatabase;
import java.sql.SQLException;
import java.util.List;

/**
 * What a source holds now, as each table's count and sum of 64-bit hashes of whole rows. It is
 * plain SQL, and reads the source once for any number of targets.
 */
final class Expected {
  private final LocalDatabase source;
  private final List<String> tables;
  private final String columns;
  private final String query;
  private final List<String> digests;

  Expected(LocalDatabase source, List<String> tables, Shape shape) {
    this.source = source;
    this.tables = tables;
    columns = shape.each(Shape.Column::name);
    String digest = "SELECT '%s', count(*), sum(hashtextextended(ROW(%s)::text, 0)) FROM %s";
    query =
        tables.stream()
            .map(table -> digest.formatted(table, columns, table))
            .collect(joining(" UNION ALL ", "", " ORDER BY 1"));
    digests = source.query(query);
  }

  /** Throws, naming the first row that differs, unless the target holds the same. */
  void requireIn(LocalDatabase target) throws SQLException {
    if (!target.query(query).equals(digests)) {
      for (String table : tables) {
        Comparison.requireEqual(source, target, table, columns);
      }
      throw new IllegalStateException("The target was still catching up when the clock stopped.");
    }
  }
}
