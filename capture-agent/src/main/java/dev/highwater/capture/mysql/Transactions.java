package dev.highwater.capture.mysql;

import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.MariadbGtidEventData;
import com.github.shyiko.mysql.binlog.event.QueryEventData;
import com.github.shyiko.mysql.binlog.event.RotateEventData;
import com.github.shyiko.mysql.binlog.event.XAPrepareEventData;
import dev.highwater.TableName;
import dev.highwater.capture.spi.LogEntry;
import io.debezium.connector.binlog.event.EventDataDeserializationExceptionData;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns the binlog's events into entries with positions. A transaction's events lie together and in
 * commit order, so the place of its first event stands for its commit. For the binlog's thread.
 */
final class Transactions {
  private static final int IGNORABLE_EVENT = 0x80;
  private static final int MARIADB_STANDALONE = 1;
  private static final int MARIADB_PREPARED_XA = 64;

  /** The transaction or the lone statement that is being read. */
  private final class Group {
    final long commit;
    final Instant time;
    final RowEvents rows = new RowEvents(layouts, this::take);
    boolean lone = true;
    boolean xa;
    String xid = "";

    Group(long commit, Instant time) {
      this.commit = commit;
      this.time = time;
    }

    void take(Step step) {
      if (xa) {
        prepared.add(step);
      } else {
        emit(step);
      }
    }

    void emit(Step step) {
      step.emit(epoch, commit, time, out::put);
    }

    void startXa() {
      prepared.begin();
      lone = false;
      xa = true;
    }
  }

  private final long epoch;
  private final Layouts layouts;
  private final History history;
  private final PreparedTransactions prepared;
  private final Runnable onStatement;
  private final Handover out;
  private final Set<TableName> truncated = new HashSet<>();
  private Coordinates at;
  private long passed;
  private @Nullable Group open;

  Transactions(
      long epoch,
      Coordinates start,
      Layouts layouts,
      History history,
      PreparedTransactions prepared,
      Runnable onStatement,
      Handover out) {
    this.epoch = epoch;
    this.at = start;
    this.layouts = layouts;
    this.history = history;
    this.prepared = prepared;
    this.onStatement = onStatement;
    this.out = out;
  }

  /** Returns the position of the statement that the next event may be. */
  long position() {
    return open == null ? at.position() : open.commit;
  }

  /** Takes Debezium's word that the next event truncates the table. */
  void expectTruncate(TableName table) {
    truncated.add(table);
  }

  void take(Event event) {
    EventHeaderV4 header = event.getHeader();
    if (header.getEventType() == EventType.ROTATE) {
      RotateEventData next = event.getData();
      at = Coordinates.of(next.getBinlogFilename(), next.getBinlogPosition());
      open = null;
      pass();
      return;
    }
    // MariaDB gives the events inside a transaction no position.
    boolean placed = header.getNextPosition() > 0;
    if (placed) {
      at = at.advancedTo(header.getNextPosition());
    } else if (open != null && header.getEventType() != EventType.HEARTBEAT) {
      at = at.at(at.offset() + header.getEventLength());
    }
    dispatch(event);
    if (open == null && placed) {
      pass();
    }
  }

  private void pass() {
    if (out.hasSavedMisses()) {
      layouts.correctHistory(at.position());
    }
    for (TableName table : layouts.confirm(at.position())) {
      out.put(new LogEntry.Missed(table, "the schema history had other columns for it"));
    }
    if (at.position() > passed && at.isResumable()) {
      passed = at.position();
      out.put(new LogEntry.Passed(passed));
    }
  }

  private void dispatch(Event event) {
    EventHeaderV4 header = event.getHeader();
    switch (header.getEventType()) {
      case GTID, ANONYMOUS_GTID, GTID_TAGGED -> open = groupAt(header);
      case MARIADB_GTID -> {
        int flags = event.<MariadbGtidEventData>getData().getFlags();
        Group group = groupAt(header);
        open = group;
        group.lone = (flags & MARIADB_STANDALONE) != 0;
        if ((flags & MARIADB_PREPARED_XA) != 0) {
          group.startXa();
        }
      }
      case QUERY -> query(group(header), event.getData());
      case TABLE_MAP -> group(header).rows.map(event.getData());
      case WRITE_ROWS, UPDATE_ROWS, DELETE_ROWS, EXT_WRITE_ROWS, EXT_UPDATE_ROWS, EXT_DELETE_ROWS ->
          group(header).rows.take(event.getData());
      case TRANSACTION_PAYLOAD -> event.<CompressedTransaction>getData().unpack(this::dispatch);
      case XID -> open = null;
      case XA_PREPARE -> {
        Group group = group(header);
        prepared.prepare(group.xid);
        if (event.<XAPrepareEventData>getData().isOnePhase()) {
          commitXa(group, group.xid);
        }
        open = null;
      }
      case FORMAT_DESCRIPTION -> {
        if (!history.recognizes(at, header.getTimestamp())) {
          throw new LostLog("the source's " + at.fileName() + " is another file than it was");
        }
      }
      case INCIDENT, EXECUTE_LOAD_QUERY, PARTIAL_UPDATE_ROWS_EVENT, UNKNOWN -> unreadable(event);
      default -> {}
    }
  }

  private Group groupAt(EventHeaderV4 first) {
    return new Group(
        at.position() - first.getEventLength(), Instant.ofEpochMilli(first.getTimestamp()));
  }

  private Group group(EventHeaderV4 header) {
    Group group = open == null ? groupAt(header) : open;
    open = group;
    return group;
  }

  private void unreadable(Event event) {
    EventHeaderV4 header = event.getHeader();
    if ((header.getFlags() & IGNORABLE_EVENT) != 0) {
      return;
    }
    EventType type = header.getEventType();
    if (event.getData() instanceof EventDataDeserializationExceptionData failure) {
      type = failure.getCause().getEventHeader().getEventType();
    }
    Group group = group(header);
    String cause = "the binlog holds an event of type " + type + " that cannot be read";
    if (EventType.isRowMutation(type)
        || type == EventType.PARTIAL_UPDATE_ROWS_EVENT
        || type == EventType.UNKNOWN) {
      group.rows.missTouched(cause);
    } else {
      group.rows.missAll(cause);
    }
    if (group.lone) {
      open = null;
    }
  }

  private void query(Group group, QueryEventData query) {
    String sql = query.getSql().strip();
    if (sql.equals("BEGIN")) {
      group.lone = false;
    } else if (sql.equals("COMMIT")) {
      open = null;
    } else if (sql.startsWith("ROLLBACK")) {
      // It is logged, with the rows that it undid, if a table with no transactions was touched too.
      if (group.rows.hasTouchedTables()) {
        group.rows.missTouched("rows were logged and then rolled back");
      }
      open = sql.equals("ROLLBACK") ? null : group;
    } else if (sql.startsWith("XA ")) {
      xa(group, sql.split(" ", 3));
    } else if (!sql.startsWith("SAVEPOINT ")) {
      statement(group, new LoggedStatement(query.getDatabase(), sql));
    }
  }

  private void xa(Group group, String[] words) {
    switch (words[1]) {
      case "START" -> group.startXa();
      case "END" -> group.xid = words[2];
      case "COMMIT" -> {
        commitXa(group, words[2]);
        open = null;
      }
      case "ROLLBACK" -> {
        prepared.end(words[2], group.commit);
        open = null;
      }
      default -> throw new LostLog("the binlog holds XA " + words[1]);
    }
  }

  private void commitXa(Group group, String xid) {
    if (prepared.end(xid, group.commit)) {
      prepared.read(group.commit, group::emit);
    } else {
      group.rows.missAll("an XA transaction that was prepared before capture began has committed");
    }
  }

  private void statement(Group group, LoggedStatement statement) {
    // Before the tables are followed, the layout is still the one that the catalog confirmed.
    truncated.forEach(group.rows::truncate);
    if (truncated.isEmpty()) {
      for (TableName table : layouts.follow(statement, group.commit)) {
        group.rows.miss(
            table,
            "a statement (" + statement.verb() + ") may have changed rows without logging them");
      }
    }
    truncated.clear();
    onStatement.run();
    if (group.lone) {
      open = null;
    }
  }
}
