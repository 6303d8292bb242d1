package dev.highwater.capture;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.highwater.capture.spi.Source;
import dev.highwater.servers.LocalMySql;
import dev.highwater.servers.LocalMySqlDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/** The state has a schema history, and the rows of a prepared XA transaction. */
class MySqlStoredStateIT extends StoredStateContract {
  private static final String NAME = "stored_state";

  private final LocalMySql server = LocalMySql.shared();
  private final LocalMySqlDatabase db = server.database(NAME);
  private Connection prepared;

  @AfterEach
  void drop() throws SQLException {
    // A prepared transaction outlives its connection, and would block the drop.
    if (prepared != null) {
      commitChange();
    }
    db.close();
  }

  /** The three describe their tables differently. */
  @Override
  Path sample() {
    boolean old = db.query("SELECT version()").get(0).startsWith("5.");
    return SAMPLES.resolve(server.isMariaDb() ? "mariadb" : old ? "mysql-5" : "mysql-8");
  }

  @Override
  void empty() {
    server.database("").execute("DROP DATABASE IF EXISTS " + NAME, "CREATE DATABASE " + NAME);
    MySqlRig.addUser(db);
  }

  @Override
  Source source(String... tables) {
    return MySqlRig.source(db).tables(within(NAME, tables));
  }

  @Override
  void execute(String... sql) {
    db.execute(sql);
  }

  @Override
  void beginChange(String sql) throws SQLException {
    prepared = db.connect();
    try (Statement statement = prepared.createStatement()) {
      for (String each :
          List.of("XA START 'stored'", sql, "XA END 'stored'", "XA PREPARE 'stored'")) {
        statement.execute(each);
      }
    }
  }

  @Override
  void commitChange() throws SQLException {
    try (Connection connection = prepared;
        Statement statement = connection.createStatement()) {
      prepared = null;
      statement.execute("XA COMMIT 'stored'");
    }
  }

  @Override
  boolean hasSavedChange(Path state) throws IOException {
    try (Stream<Path> files = Files.walk(state)) {
      return files.anyMatch(file -> file.getFileName().toString().startsWith("prepared-"));
    }
  }

  @Override
  void relocate(Path state) throws IOException {
    Path history = state.resolve("source/schema-history.jsonl");
    List<String> moved = new ArrayList<>();
    for (String line : Files.readAllLines(history)) {
      ObjectNode entry = (ObjectNode) JSON.readTree(line);
      moved.add(entry.put("at", 0).toString());
    }
    Files.write(history, moved);
  }
}
