package dev.highwater.capture.postgres;

import dev.highwater.capture.LogUse;
import dev.highwater.capture.SourceTable;
import dev.highwater.capture.spi.Inspector;
import java.util.List;
import java.util.OptionalLong;

/** Reads the slot's figures and the tables from the catalog. */
record PostgresInspector(Slot slot, Inventory inventory) implements Inspector {
  @Override
  public LogUse logUse(OptionalLong saved) {
    return slot.use(saved.isPresent());
  }

  @Override
  public List<SourceTable> tables() {
    return inventory.selected().stream()
        .map(
            table ->
                new SourceTable(
                    table.name(),
                    table.primaryKey().isPresent() || table.identityIndex().isPresent()))
        .toList();
  }
}
