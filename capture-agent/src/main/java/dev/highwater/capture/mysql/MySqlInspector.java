package dev.highwater.capture.mysql;

import dev.highwater.TableSchema;
import dev.highwater.capture.LogUse;
import dev.highwater.capture.SourceTable;
import dev.highwater.capture.spi.Inspector;
import dev.highwater.spi.Check.Finding;
import dev.highwater.spi.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Reads the binlog's figures and the tables from the server.
 *
 * @param lock the name of the lock that a running agent holds
 */
record MySqlInspector(Sql sql, Server server, Inventory inventory, String lock)
    implements Inspector {
  private static final Duration LEAST_RETENTION = Duration.ofDays(1);
  private static final Duration GOOD_RETENTION = Duration.ofDays(7);
  private static final String SECONDS = "binlog_expire_logs_seconds";

  @Override
  public LogUse logUse(OptionalLong saved) {
    boolean active = sql.one("SELECT IS_USED_LOCK(?) IS NOT NULL", row -> row.getBoolean(1), lock);
    if (!server.hasBinlog()) {
      return new LogUse(
          false,
          active,
          OptionalLong.empty(),
          OptionalLong.empty(),
          Optional.of(ServerCheck.NO_BINLOG));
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
        .map(table -> new SourceTable(table.name(), !table.ownKey().isEmpty(), true))
        .toList();
  }

  @Override
  public List<TableSchema> schemas() {
    return inventory.selected().stream()
        .filter(table -> !table.isHeld())
        .map(table -> table.projection().schema())
        .toList();
  }

  @Override
  public List<Verdict> advice(OptionalLong saved) {
    return List.of(
        Verdict.advised("binlog retention", this::retention),
        new ServerCheck(sql, server).showsBinlog()
            ? Verdict.advised("kept log", () -> keptLog(saved))
            : Verdict.skipped("kept log", "The binlog and the grants come first."));
  }

  /** Only a server that counts in seconds can keep less than a day. At 0 it keeps all. */
  private List<Finding> retention() {
    Map<String, String> variables = server.variables();
    long seconds = Long.parseLong(variables.getOrDefault(SECONDS, "0"));
    if (seconds == 0
        || seconds >= LEAST_RETENTION.toSeconds()
        || "OFF".equals(variables.get("binlog_expire_logs_auto_purge"))) {
      return List.of();
    }
    return List.of(
        new Finding(
            "The source keeps its binlog for %s seconds. If the agent stops for longer, every table is copied again."
                .formatted(seconds),
            new ServerCheck(sql, server)
                .setting(SECONDS, Long.toString(GOOD_RETENTION.toSeconds()))));
  }

  private List<Finding> keptLog(OptionalLong saved) {
    return logUse(saved).trouble().stream()
        .map(trouble -> new Finding(trouble, "Start the agent. It copies every table again."))
        .toList();
  }
}
