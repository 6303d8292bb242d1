package dev.highwater.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.servers.LocalPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What {@code doctor} says of a PostgreSQL target. {@link GuardsIT} has the target that is its own
 * source.
 */
class DiagnosisIT extends SinkFixture {
  private final SourceTable items = new SourceTable("a.items", "id:integer");

  @Test
  void aStandbyIsNamed(@TempDir Path dir) throws IOException {
    try (LocalPostgres server = LocalPostgres.start(dir, Map.of("fsync", "off"))) {
      JdbcSink sink = JdbcSink.at(server.url("postgres")).user(LocalPostgres.USER);
      assertThat(findings(sink, "test", "server", items)).isEmpty();
      Files.createFile(dir.resolve("data/standby.signal"));
      server.restart();
      assertThat(findings(sink, "test", "server", items))
          .containsExactly("The target is a standby.\nName the primary in the URL.");
    }
  }

  @Test
  void readOnlySessionsAreNamedWithAFixThatWorks() {
    String role = target.name() + "_reader";
    target.execute(
        "create role " + role + " login",
        "alter role " + role + " set default_transaction_read_only = on");
    try {
      JdbcSink sink = sink().user(role);
      List<String> found = findings(sink, "test", "server", items);
      assertThat(found)
          .singleElement()
          .asString()
          .startsWith("The target's sessions are read-only.");
      target.execute(found.get(0).split("\n", 2)[1]);
      assertThat(findings(sink, "test", "server", items)).isEmpty();
    } finally {
      target.execute("drop role " + role);
    }
  }

  @Test
  void twoTablesWithOneTargetAreNamedAndSoIsAnotherPipelinesTable() {
    SourceTable other = new SourceTable("b.items", "id:integer");
    assertThat(findings(sink(), "test", "tables", items, other)).isEmpty();
    assertThat(findings(sink().table("b.items", "a.items"), "test", "tables", items, other))
        .singleElement()
        .asString()
        .contains(
            "a.items and b.items would both be written to a.items", "tables.\"b.items\".target");

    write(items.upsert("1"));
    assertThat(findings(sink(), "test", "tables", items)).isEmpty();
    assertThat(findings(sink(), "another", "tables", items))
        .singleElement()
        .asString()
        .contains("already mirrors a.items for the pipeline test");
  }
}
