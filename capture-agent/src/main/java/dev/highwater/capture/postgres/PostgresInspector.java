package dev.highwater.capture.postgres;

import dev.highwater.TableSchema;
import dev.highwater.capture.LogUse;
import dev.highwater.capture.SourceTable;
import dev.highwater.capture.spi.Inspector;
import dev.highwater.spi.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** Reads the slot's figures and the tables from the catalog. */
record PostgresInspector(Sql sql, Slot slot, Inventory inventory) implements Inspector {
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
                    table.primaryKey().isPresent() || table.identityIndex().isPresent(),
                    table.logged()))
        .toList();
  }

  @Override
  public List<TableSchema> schemas() {
    return inventory.selected().stream()
        .filter(Table::isReadable)
        .map(table -> table.projection().schema())
        .toList();
  }

  @Override
  public List<Verdict> advice(OptionalLong saved) {
    List<Verdict> verdicts = new ArrayList<>(new SlotAdvice(sql, slot).verdicts(saved.isPresent()));
    verdicts.add(Verdict.advised("open transactions", new OpenWriters(sql)));
    return verdicts;
  }
}
