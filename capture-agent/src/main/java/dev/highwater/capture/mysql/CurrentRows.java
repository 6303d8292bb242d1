package dev.highwater.capture.mysql;

import static java.util.stream.Collectors.joining;

import dev.highwater.Key;
import dev.highwater.Row;
import dev.highwater.TableSchema;
import dev.highwater.capture.internal.ChunkPages;
import dev.highwater.capture.internal.Halving;
import dev.highwater.capture.spi.SourceRows;
import dev.highwater.spi.KeyRange;
import dev.highwater.spi.Pages;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One table's rows, as each statement finds them. */
record CurrentRows(Sql sql, Charsets charsets, Definition definition, long estimate)
    implements SourceRows.Table {
  private static final int KEYS_PER_STATEMENT = 500;

  @Override
  public TableSchema schema() {
    return definition.projection().schema();
  }

  @Override
  public Pages<Row> scan(KeyRange range) {
    TableScan scan =
        new TableScan(
            sql,
            charsets,
            definition,
            estimate,
            bound(">=", range.from()) + " AND " + bound("<=", range.to()));
    return new ChunkPages(
        (cursor, most) -> {
          try {
            return definition.rules().appendOnly()
                ? scan.next(0, most)
                : scan.after(cursor, most, false).orElseThrow();
          } catch (SqlFailure failure) {
            throw failure.isBadData() && !range.equals(KeyRange.ALL)
                ? new IllegalArgumentException(failure.getMessage())
                : failure;
          }
        });
  }

  private String bound(String comparison, @Nullable String value) {
    return value == null ? "true" : compare(0, comparison, value);
  }

  private String compare(int part, String comparison, Object value) {
    String name = definition.key().get(part);
    Column column = definition.columns().get(Column.names(definition.columns()).indexOf(name));
    return Sql.identifier(name)
        + " "
        + comparison
        + " "
        + SelectedValues.literalOfText(column.type(), value.toString());
  }

  @Override
  public List<Row> find(List<Key> keys) {
    // A commit that waits for a replica is in the binlog, and only a locking read waits for it.
    boolean locking =
        sql.named("SHOW GLOBAL STATUS LIKE 'Rpl_semi_sync_%_status'").containsValue("ON");
    List<Row> rows = new ArrayList<>();
    for (int from = 0; from < keys.size(); from += KEYS_PER_STATEMENT) {
      List<Key> run = keys.subList(from, Math.min(keys.size(), from + KEYS_PER_STATEMENT));
      rows.addAll(Halving.find(run, some -> lookUp(some, locking)));
    }
    return rows;
  }

  private Optional<List<Row>> lookUp(List<Key> keys, boolean locking) {
    try {
      String filter = keys.stream().map(this::is).collect(joining(" OR ", "(", ")"));
      return Optional.of(new TableScan(sql, charsets, definition, estimate, filter).all(locking));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    } catch (SqlFailure failure) {
      if (failure.isBadData()) {
        return Optional.empty();
      }
      throw failure;
    }
  }

  private String is(Key key) {
    return IntStream.range(0, key.values().size())
        .mapToObj(part -> compare(part, "=", key.values().get(part)))
        .collect(joining(" AND ", "(", ")"));
  }
}
