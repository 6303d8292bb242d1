package dev.highwater.capture;

import dev.highwater.capture.postgres.PostgresSource;
import dev.highwater.capture.spi.Source;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;

class StoredStateIT extends StoredStateContract {
  private final LocalDatabase db = LocalPostgres.shared().createDatabase("stored");
  private String underWay;

  @AfterEach
  void drop() {
    db.close();
  }

  @Override
  Path sample() {
    return SAMPLES.resolve("postgresql");
  }

  @Override
  void empty() {
    db.execute("DROP TABLE IF EXISTS copied, partial");
  }

  @Override
  Source source(String... tables) {
    return PostgresSource.at(db.url()).user(db.user()).tables(within("public", tables));
  }

  @Override
  void execute(String... sql) {
    db.execute(sql);
  }

  /** Nothing is stored of an open transaction, and making a slot would wait for one. */
  @Override
  void beginChange(String sql) {
    underWay = sql;
  }

  @Override
  void commitChange() {
    db.execute(underWay);
  }
}
