package dev.highwater.capture.mysql;

import dev.highwater.capture.internal.SourceConnection.Mapper;
import dev.highwater.capture.spi.Outage;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the server says of itself and of its binlog, in whichever words its version has. */
final class Server {
  private static final Pattern VERSION = Pattern.compile("(\\d+)\\.(\\d+)");

  private final Sql sql;
  private final String version;

  Server(Sql sql) {
    this.sql = sql;
    this.version = sql.one("SELECT VERSION()", row -> row.getString(1));
  }

  String version() {
    return version;
  }

  boolean isMariaDb() {
    return version.contains("MariaDB");
  }

  boolean isAtLeast(int major, int minor) {
    Matcher parts = VERSION.matcher(version);
    return parts.find()
        && Integer.parseInt(parts.group(1)) * 100 + Integer.parseInt(parts.group(2))
            >= major * 100 + minor;
  }

  Map<String, String> variables() {
    return sql.named("SHOW GLOBAL VARIABLES");
  }

  boolean hasBinlog() {
    return sql.one("SELECT @@log_bin", row -> row.getBoolean(1));
  }

  /** Returns where the next transaction will be written. */
  Coordinates end() {
    return status(row -> Coordinates.of(row.getString("File"), row.getLong("Position")));
  }

  /** Returns a test of whether a database's changes reach the binlog. */
  Predicate<String> loggedDatabases() {
    return status(
        row -> {
          List<String> only = names(row.getString("Binlog_Do_DB"));
          List<String> ignored = names(row.getString("Binlog_Ignore_DB"));
          return name -> only.isEmpty() ? !ignored.contains(name) : only.contains(name);
        });
  }

  private static List<String> names(@Nullable String list) {
    return list == null || list.isEmpty() ? List.of() : List.of(list.split(",", -1));
  }

  private <T> T status(Mapper<T> mapper) {
    boolean renamed = !isMariaDb() && isAtLeast(8, 2);
    return sql.first(renamed ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS", mapper)
        .orElseThrow(() -> new Outage("The source has no binlog open."));
  }

  /** Returns where the oldest binlog file that is kept starts. */
  Coordinates start() {
    return fileEnds().get(0).at(Coordinates.FIRST_OFFSET);
  }

  /** Returns where each binlog file that is kept ends, the oldest first. */
  List<Coordinates> fileEnds() {
    return sql.list("SHOW BINARY LOGS", row -> Coordinates.of(row.getString(1), row.getLong(2)));
  }

  /** Returns the facts that another server would not share. */
  Map<String, String> identity() {
    Map<String, String> identity = new LinkedHashMap<>();
    String id = isMariaDb() ? "server_id" : "server_uuid";
    identity.put(id, sql.one("SELECT @@" + id, row -> row.getString(1)));
    identity.put("binlog name", end().baseName());
    return identity;
  }

  boolean isReplica() {
    return !ifAllowed(hasNewWords() ? "SHOW REPLICA STATUS" : "SHOW SLAVE STATUS", row -> true)
        .isEmpty();
  }

  /**
   * Returns an id for a binlog reader. A server ends the stream of a replica whose id another one
   * takes, so this is drawn from three billion, less those that are known to be in use.
   */
  long freeServerId() {
    Set<Long> taken =
        new HashSet<>(
            ifAllowed(hasNewWords() ? "SHOW REPLICAS" : "SHOW SLAVE HOSTS", row -> row.getLong(1)));
    taken.add(sql.one("SELECT @@server_id", row -> row.getLong(1)));
    return ThreadLocalRandom.current()
        .longs(1L << 30, (1L << 32) - 1)
        .filter(id -> !taken.contains(id))
        .findFirst()
        .orElseThrow();
  }

  boolean isEncrypted() {
    return !sql.named("SHOW SESSION STATUS LIKE 'Ssl_cipher'")
        .getOrDefault("ssl_cipher", "")
        .isEmpty();
  }

  /** Whether a JSON double that is whole prints as {@code 1.0}. Before 5.7.22 it is {@code 1}. */
  boolean marksWholeDoubles() {
    return isMariaDb()
        || sql.one("SELECT CAST('1.0' AS JSON)", row -> row.getString(1)).contains(".");
  }

  private boolean hasNewWords() {
    return !isMariaDb() && isAtLeast(8, 1);
  }

  /** MariaDB keeps these statements from an account that has only the three grants. */
  private <T> List<T> ifAllowed(String statement, Mapper<T> mapper) {
    try {
      return sql.list(statement, mapper);
    } catch (SqlFailure failure) {
      if (failure.isDenied()) {
        return List.of();
      }
      throw failure;
    }
  }
}
