package dev.highwater.capture.postgres;

import dev.highwater.capture.CaptureRefusedException;
import dev.highwater.capture.LogUse;
import dev.highwater.capture.spi.Outage;
import dev.highwater.spi.Check;
import dev.highwater.spi.Check.Finding;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import org.postgresql.replication.LogSequenceNumber;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The replication slot that keeps the log for the agent. As a check: that it is fit for that, if it
 * exists.
 */
record Slot(Sql sql, Connections connections, String name) implements Check {
  private static final Logger LOG = LoggerFactory.getLogger(Slot.class);
  private static final Pattern POSITION = Pattern.compile("\\p{XDigit}+/\\p{XDigit}+");
  private static final String DESCRIBE =
      """
      SELECT coalesce(plugin, 'physical replication') AS plugin, coalesce(database, current_database()) AS database,
        coalesce(active_pid, 0) AS reader, coalesce({confirmed_flush_lsn}, '0/0')::text AS confirmed,
        {wal_status} IS NOT DISTINCT FROM 'lost' OR to_jsonb(s) ->> 'invalidation_reason' IS NOT NULL AS lost,
        current_database() AS wanted,
        greatest({pg_current_wal_flush_lsn}() - restart_lsn, 0)::int8 AS held, greatest({pg_current_wal_flush_lsn}() - {confirmed_flush_lsn}, 0)::int8 AS lag
      FROM pg_replication_slots s WHERE slot_name = ?
      """;

  /**
   * What the server says of the slot.
   *
   * @param reader a process id, or 0
   * @param confirmed on 9.5 only a position at or before it
   * @param held the bytes of log that it holds back
   * @param lag the bytes of log beyond {@code confirmed}
   */
  record State(
      String plugin,
      boolean hasRightPlugin,
      String database,
      boolean ofThisDatabase,
      int reader,
      long confirmed,
      boolean lost,
      long held,
      long lag) {
    boolean isFitForAgent() {
      return hasRightPlugin && ofThisDatabase;
    }
  }

  static long position(String lsn) {
    return LogSequenceNumber.valueOf(lsn).asLong();
  }

  /** Returns how many slots, and senders, the agent takes: its own, and any for a snapshot. */
  static int needed(Sql sql) {
    return sql.has(Feature.TEMPORARY_SLOTS) ? 2 : 1;
  }

  private String plugin() {
    return sql.has(Feature.PUBLICATIONS) ? "pgoutput" : "test_decoding";
  }

  Optional<State> state() {
    return sql.first(
        sql.version().adapt(DESCRIBE),
        row ->
            new State(
                row.getString("plugin"),
                row.getString("plugin").equals(plugin()),
                row.getString("database"),
                row.getString("database").equals(row.getString("wanted")),
                row.getInt("reader"),
                position(row.getString("confirmed")),
                row.getBoolean("lost"),
                row.getLong("held"),
                row.getLong("lag")),
        name);
  }

  /** Takes whether an agent has streamed before, so that the slot ought to be there. */
  LogUse use(boolean expected) {
    State state = state().orElse(null);
    if (state != null && state.isFitForAgent() && !state.lost()) {
      return new LogUse(
          true,
          state.reader() != 0,
          OptionalLong.of(state.held()),
          OptionalLong.of(state.lag()),
          Optional.empty());
    }
    Optional<String> trouble;
    if (state == null) {
      trouble = Optional.of("The replication slot " + name + " is gone.").filter(gone -> expected);
    } else if (state.isFitForAgent()) {
      trouble = Optional.of("The server has invalidated the replication slot " + name + ".");
    } else {
      trouble = Optional.of(misfit(state));
    }
    return new LogUse(false, false, OptionalLong.empty(), OptionalLong.empty(), trouble);
  }

  private String misfit(State state) {
    return state.ofThisDatabase()
        ? "The replication slot %s is for %s, not %s.".formatted(name, state.plugin(), plugin())
        : "The replication slot %s belongs to the database %s.".formatted(name, state.database());
  }

  @Override
  public List<Finding> run() {
    return state().filter(state -> !state.isFitForAgent()).stream()
        .map(
            state ->
                new Finding(
                    misfit(state),
                    "Name another slot. Or, if nothing needs this one:\n" + dropping(name)))
        .toList();
  }

  static String dropping(String slot) {
    return "SELECT pg_drop_replication_slot(" + Sql.literal(slot) + ");";
  }

  /** Reports if the server cannot make this many more slots. */
  List<Finding> roomFor(int more) {
    int most =
        sql.one("SELECT current_setting('max_replication_slots')::int", row -> row.getInt(1));
    int used =
        sql.one(
            sql.version().adapt("SELECT count(*) FROM pg_replication_slots WHERE NOT {temporary}"),
            row -> row.getInt(1));
    if (most - used >= more) {
      return List.of();
    }
    return List.of(
        new Finding(
            "The source has %s free replication slot(s), and the agent needs %s."
                .formatted(most - used, more),
            "Drop slots that nothing needs. Or run this and restart the server:\nALTER SYSTEM SET max_replication_slots = "
                + (used + more)
                + ";"));
  }

  /** Returns from where the log is kept. It is an outage if another reads the slot. */
  OptionalLong retainedFrom() {
    State state = state().orElse(null);
    if (state != null && state.reader() != 0) {
      throw new Outage(
          "The replication slot %s is in use by another agent or client, through the server's process %s."
              .formatted(name, state.reader()));
    }
    return state == null || state.lost()
        ? OptionalLong.empty()
        : OptionalLong.of(
            sql.has(Feature.CONFIRMED_POSITION)
                ? state.confirmed()
                : toldPosition().orElse(state.confirmed()));
  }

  /**
   * PostgreSQL 9.5 shows only {@code restart_lsn}, which need not move when another client takes
   * changes from the slot. It names the confirmed position in a log message when decoding starts.
   */
  private Optional<Long> toldPosition() {
    if (state().filter(State::isFitForAgent).isEmpty()) {
      return Optional.empty();
    }
    try (Sql peeking = connections.openWithTimeout()) {
      peeking.execute("SET client_min_messages = log");
      return peeking
          .notices(
              "SELECT count(*) FROM pg_logical_slot_peek_changes("
                  + Sql.literal(name)
                  + ", '0/1', NULL)")
          .stream()
          .filter(notice -> "CreateDecodingContext".equals(notice.getRoutine()))
          .flatMap(notice -> POSITION.matcher(String.valueOf(notice.getDetail())).results())
          .map(found -> position(found.group()))
          .findFirst();
    }
  }

  /** Creates the slot if it is missing or invalidated, and returns from where it keeps the log. */
  long retain() {
    OptionalLong kept = retainedFrom();
    if (kept.isPresent()) {
      return kept.getAsLong();
    }
    if (state().isPresent()) {
      drop();
    }
    LOG.info(
        "Creating the replication slot {}, once the transactions that are open have ended.", name);
    try (Sql patient = connections.open()) {
      return patient.one(
          "SELECT start::text FROM pg_create_logical_replication_slot(?::name, ?::name) AS slot (name, start)",
          row -> position(row.getString(1)),
          name,
          plugin());
    } catch (SqlFailure failure) {
      if (failure.is(SqlFailure.NO_SUCH_FILE)) {
        throw new CaptureRefusedException(
            "The source lacks the output plugin " + plugin() + ". " + failure.getMessage(),
            "Install PostgreSQL's contrib package on the server. That takes no restart.");
      }
      throw failure;
    }
  }

  void drop() {
    if (!sql.has(Feature.WAITING_SLOT_DROP)) {
      sql.execute(dropping(name));
      return;
    }
    try (Sql replication = connections.openForReplication()) {
      replication.execute("DROP_REPLICATION_SLOT " + Sql.identifier(name) + " WAIT");
    }
  }
}
