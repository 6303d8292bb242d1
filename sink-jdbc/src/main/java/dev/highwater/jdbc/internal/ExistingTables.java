package dev.highwater.jdbc.internal;

import dev.highwater.TableName;
import dev.highwater.spi.KnownTable;
import java.util.Optional;

/** Says what a target's tables hold, for messages that carry no types. */
final class ExistingTables {
  private final TargetCatalog catalog;

  ExistingTables(TargetCatalog catalog) {
    this.catalog = catalog;
  }

  Optional<KnownTable> describe(Sql sql, TableName source) {
    TableName target = catalog.targetOf(source);
    return catalog
        .read(sql, target)
        .map(unused -> catalog.describe(sql, target))
        .map(
            table ->
                new KnownTable(
                    table.dialect(),
                    table.fields().stream().filter(field -> !OwnColumns.has(field.name())).toList(),
                    table.key()));
  }
}
