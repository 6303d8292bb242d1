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
    return catalog.read(sql, catalog.targetOf(source)).flatMap(shape -> Optional.empty());
  }
}
