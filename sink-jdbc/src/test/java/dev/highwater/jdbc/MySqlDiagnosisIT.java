package dev.highwater.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.spi.Check;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * What {@code doctor} says of a MySQL target. {@link MySqlGuardsIT} has the target that is its own
 * source.
 */
class MySqlDiagnosisIT extends MySqlFixture {
  private final SourceTable items = new SourceTable("a.items", "id:integer");

  @Test
  void aReadOnlyServerIsNamedUnlessTheUserIsExempt() {
    String user = target.name();
    target.execute("create user " + user, "grant all on " + target.name() + ".* to " + user);
    try {
      assertThat(findings(sink().user(user), "test", "server", items)).isEmpty();
      target.execute("set global read_only = on");
      assertThat(findings(sink().user(user), "test", "server", items))
          .singleElement()
          .asString()
          .contains("The target is read-only.", "Name the primary");
      assertThat(findings(sink(), "test", "server", items)).isEmpty();
    } finally {
      target.execute("set global read_only = off", "drop user " + user);
    }
  }

  @Test
  void tablesOfOneNameInTwoSchemasAreNamedUntilOneHasItsOwnTarget() {
    SourceTable other = new SourceTable("b.items", "id:integer");
    assertThat(findings(sink(), "test", "tables", items, other))
        .singleElement()
        .asString()
        .contains("a.items and b.items would both be written to " + target.name() + ".items");
    assertThat(
            findings(
                sink().table("b.items", target.name() + ".others"), "test", "tables", items, other))
        .isEmpty();
  }

  @Test
  void aColumnOfTheSourcesOwnTypeIsNotTooNarrow() {
    target.execute("create table t (id int primary key, a text, b enum('x','y'), c blob)");
    SourceTable same = SourceTable.mysql("shop.t", "id:int", "a:text", "b:enum('x','y')", "c:blob");

    assertThat(warnings(sink(), "types", same)).isEmpty();
    assertThat(warnings(sink(), "types", new SourceTable("public.t", "id:integer", "a:text")))
        .hasSize(1);
  }

  @Test
  void triggersThatTheUserCannotSeeAreNotCalledAbsent() {
    String user = target.name();
    target.execute(
        "create table items (id int primary key)",
        "create user " + user,
        "grant select, insert, update, delete, create, alter on "
            + target.name()
            + ".* to "
            + user);
    try {
      List<Check.Finding> found = warnings(sink().user(user), "hidden triggers", items);
      assertThat(found).hasSize(1);
      target.execute(found.get(0).fix().replace("Run: ", ""));
      assertThat(warnings(sink().user(user), "hidden triggers", items)).isEmpty();
    } finally {
      target.execute("drop user " + user);
    }
  }

  private static List<Check.Finding> warnings(JdbcSink sink, String check, SourceTable table) {
    return sink.diagnose("test", List.of(table.schema)).stream()
        .filter(verdict -> verdict.check().equals(check))
        .flatMap(verdict -> verdict.findings().stream())
        .toList();
  }
}
