package dev.highwater.jdbc.internal.mysql;

import static java.util.stream.Collectors.joining;

import dev.highwater.TableName;
import dev.highwater.jdbc.internal.Sql;
import dev.highwater.jdbc.internal.TargetTable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table's foreign keys to the other tables that the user may read. */
final class Parents {
  private record Link(String name, TableName parent, String column, String parentColumn) {}

  private final Collection<List<Link>> keys;

  private Parents(Collection<List<Link>> keys) {
    this.keys = keys;
  }

  static Parents of(Sql sql, TableName table) {
    return new Parents(
        sql
            .query(
                """
            select constraint_name, referenced_table_schema, referenced_table_name, column_name, referenced_column_name
            from information_schema.key_column_usage where table_schema = ? and table_name = ? and referenced_table_name is not null""",
                row ->
                    new Link(
                        row.getString(1),
                        new TableName(row.getString(2), row.getString(3)),
                        row.getString(4),
                        row.getString(5)),
                table.schema(),
                table.name())
            .stream()
            .collect(Collectors.groupingBy(Link::name))
            .values()
            .stream()
            .filter(
                key ->
                    !key.get(0).parent().equals(table)
                        && key.stream().allMatch(link -> isReadable(sql, link)))
            .toList());
  }

  private static boolean isReadable(Sql sql, Link link) {
    return sql.first(
            "select 1 from information_schema.columns where table_schema = ? and table_name = ? and column_name = ? and privileges like '%select%'",
            row -> true, link.parent().schema(), link.parent().name(), link.parentColumn())
        .isPresent();
  }

  /** See {@link TargetTable#orphans}. */
  Map<Integer, String> orphans(Sql sql, List<MySqlSlot> slots, List<TargetTable.Write> rows) {
    Map<Integer, String> causes = new TreeMap<>();
    for (List<Link> key : keys) {
      List<MySqlSlot> referring =
          key.stream()
              .flatMap(
                  link ->
                      slots.stream()
                          .filter(slot -> slot.column().name().equalsIgnoreCase(link.column())))
              .toList();
      if (referring.size() < key.size()) {
        continue;
      }
      Link first = key.get(0);
      String lacksParent =
          " from dual where not exists (select 1 from "
              + Server.quote(first.parent())
              + " where "
              + key.stream()
                  .map(link -> Server.quote(link.parentColumn()) + " = ?")
                  .collect(joining(" and "))
              + ")";
      Function<Integer, List<? extends @Nullable Object>> values =
          index -> MySqlSlot.parameters(referring, rows.get(index));
      List<Integer> complete =
          IntStream.range(0, rows.size())
              .boxed()
              .filter(index -> !values.apply(index).contains(null))
              .toList();
      for (List<Integer> run : Packets.split(complete, values)) {
        sql.query(
                run.stream()
                    .map(index -> "select " + index + lacksParent)
                    .collect(joining(" union all ")),
                row -> row.getInt(1),
                run.stream().map(values).flatMap(List::stream).toArray())
            .forEach(
                index -> causes.put(index, TargetTable.orphanCause(first.name(), first.parent())));
      }
    }
    return causes;
  }
}
