package dev.highwater.capture.postgres;

import dev.highwater.capture.LogUse;
import dev.highwater.spi.Check.Finding;
import dev.highwater.spi.Verdict;
import java.util.ArrayList;
import java.util.List;

/** Whether slots and senders are there when the agent needs them, and cannot fill the disk. */
record SlotAdvice(Sql sql, Slot slot) {
  private static final String CAP = "max_slot_wal_keep_size";
  private static final long MUCH_LOG = 100L << 20;

  /** The agent's own senders have this connection's name. */
  private static final String OTHER_SENDERS =
      "SELECT count(*) FROM pg_stat_replication WHERE application_name <> current_setting('application_name')";

  private static final String IDLE_SLOTS =
      """
      SELECT slot_name, pg_size_pretty(greatest({pg_current_wal_flush_lsn}() - restart_lsn, 0))
      FROM pg_replication_slots WHERE NOT active AND slot_name <> ?::name ORDER BY slot_name
      """;

  /** Takes whether an agent has streamed before. */
  List<Verdict> verdicts(boolean streamed) {
    LogUse use = slot.use(streamed);
    List<Verdict> verdicts = new ArrayList<>();
    if (slot.state().isPresent()) {
      verdicts.add(Verdict.advised("slot for backfills", () -> slot.roomFor(Slot.needed(sql) - 1)));
    }
    verdicts.add(senders(use.retained()));
    verdicts.add(Verdict.advised("kept log", () -> keptLog(use)));
    verdicts.add(cap());
    verdicts.add(Verdict.advised("abandoned slots", this::abandoned));
    return verdicts;
  }

  /**
   * An agent that has made its first copy can stream with one sender, until it needs a backfill.
   */
  private Verdict senders(boolean hasSlot) {
    String check = "free senders";
    int most = sql.one("SELECT current_setting('max_wal_senders')::int", row -> row.getInt(1));
    if (most < Slot.needed(sql)) {
      return Verdict.skipped(check, "max_wal_senders comes first.");
    }
    int free = most - sql.one(OTHER_SENDERS, row -> row.getInt(1));
    if (free >= Slot.needed(sql)) {
      return Verdict.ok(check, "");
    }
    return Verdict.of(
        check,
        hasSlot && free > 0 ? Verdict.Level.WARNING : Verdict.Level.PROBLEM,
        List.of(
            new Finding(
                "Other clients leave %s of the source's %s WAL senders free, and the agent needs %s."
                    .formatted(free, most, Slot.needed(sql)),
                "Stop a client that pg_stat_replication lists. Or run this and restart the server:\nALTER SYSTEM SET max_wal_senders = "
                    + (most - free + Slot.needed(sql))
                    + ";")));
  }

  private List<Finding> keptLog(LogUse use) {
    // A slot that is another's is the finding of the slot's own check.
    if (use.trouble().isPresent() && slot.run().isEmpty()) {
      return List.of(
          new Finding(
              use.trouble().get(),
              "Start the agent. It makes the slot again, and copies every table."));
    }
    long held = use.retainedBytes().orElse(0);
    if (use.active() || held < MUCH_LOG) {
      return List.of();
    }
    return List.of(
        new Finding(
            "No agent reads the replication slot %s, which holds back %s MB of WAL."
                .formatted(slot.name(), held >> 20),
            "Start the agent. If the pipeline has ended, run highwater drop with its file."));
  }

  private Verdict cap() {
    return sql.first("SELECT setting FROM pg_settings WHERE name = ?", row -> row.getLong(1), CAP)
        .map(
            megabytes ->
                Verdict.of(
                    CAP,
                    Verdict.Level.WARNING,
                    megabytes >= 0
                        ? List.of()
                        : List.of(
                            new Finding(
                                "The source's "
                                    + CAP
                                    + " is unlimited, so its disk fills while the agent is stopped.",
                                "Choose a size that the disk has free:\nALTER SYSTEM SET "
                                    + CAP
                                    + " = '50GB';\nSELECT pg_reload_conf();"))))
        .orElse(
            Verdict.skipped(
                CAP,
                "Before PostgreSQL 13 nothing caps a slot's WAL. Watch it with highwater status."));
  }

  private List<Finding> abandoned() {
    return sql.list(
        sql.version().adapt(IDLE_SLOTS),
        row ->
            new Finding(
                "Nothing reads the replication slot %s, which holds back %s of WAL."
                    .formatted(row.getString(1), row.getString(2)),
                "Start what reads it. Or, if nothing needs it:\n"
                    + Slot.dropping(row.getString(1))),
        slot.name());
  }
}
