package dev.highwater.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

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
}
