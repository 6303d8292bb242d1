package dev.highwater.soak;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/** What the workload's threads know of the source's schema. */
final class Shop {
  /** A column that DDL has added. It holds numbers of up to {@code digits} digits. */
  record Extra(String name, boolean text, int digits) {}

  final List<Table> lateTables = new CopyOnWriteArrayList<>();
  final AtomicLong stamps = new AtomicLong();

  private final Map<Table, List<Extra>> extras = new ConcurrentHashMap<>();

  List<Extra> extrasOf(Table table) {
    return extras.getOrDefault(table, List.of());
  }

  /** Asks the catalog, since a kill can leave it unknown whether DDL took effect. */
  void readExtras(Source source, Table table) {
    extras.put(
        table,
        source.columnsOf(table.name()).stream()
            .filter(column -> column.startsWith("extra_"))
            .map(column -> extra(column.split("\\|", -1)))
            .toList());
  }

  private static Extra extra(String[] column) {
    return switch (column[1]) {
      case "int", "integer" -> new Extra(column[0], false, 8);
      case "bigint" -> new Extra(column[0], false, 17);
      default -> new Extra(column[0], true, Integer.parseInt(column[2]));
    };
  }
}
