package dev.highwater.capture.mysql;

import dev.highwater.capture.LogUse;
import dev.highwater.capture.SourceTable;
import dev.highwater.capture.spi.Inspector;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Reads the binlog's figures and the tables from the server.
 *
 * @param lock the name of the lock that a running agent holds
 */
record MySqlInspector(Sql sql, Server server, Inventory inventory, String lock)
    implements Inspector {
  @Override
  public LogUse logUse(OptionalLong saved) {
    boolean active = sql.one("SELECT IS_USED_LOCK(?) IS NOT NULL", row -> row.getBoolean(1), lock);
    if (!sql.one("SELECT @@log_bin", row -> row.getBoolean(1))) {
      return new LogUse(
          false,
          active,
          OptionalLong.empty(),
          OptionalLong.empty(),
          Optional.of("The source's log_bin is OFF, so it keeps no log of its changes."));
    }
    List<Coordinates> ends = server.fileEnds();
    OptionalLong size = OptionalLong.of(ends.stream().mapToLong(Coordinates::offset).sum());
    if (saved.isEmpty()) {
      return new LogUse(true, active, size, OptionalLong.empty(), Optional.empty());
    }
    long position = saved.getAsLong();
    Coordinates first = ends.get(0).at(Coordinates.FIRST_OFFSET);
    if (position < first.position() || position > ends.get(ends.size() - 1).position()) {
      return new LogUse(
          false,
          active,
          size,
          OptionalLong.empty(),
          Optional.of(
              "The source's binlog no longer holds the agent's position in %s."
                  .formatted(Coordinates.of(position, first.baseName()).fileName())));
    }
    long lag =
        ends.stream()
            .mapToLong(end -> Math.max(0, Math.min(end.offset(), end.position() - position)))
            .sum();
    return new LogUse(true, active, size, OptionalLong.of(lag), Optional.empty());
  }

  @Override
  public List<SourceTable> tables() {
    return inventory.selected().stream()
        .map(table -> new SourceTable(table.name(), !table.ownKey().isEmpty()))
        .toList();
  }
}
