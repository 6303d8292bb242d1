package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.TableName;
import dev.highwater.capture.SourceTable;
import dev.highwater.servers.LocalMySql;
import dev.highwater.servers.LocalMySqlDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test breaks a MySQL source or target in one way, and runs the fix that is printed. */
class DoctorMySqlIT {
  private final LocalMySqlDatabase source = LocalMySql.shared().createDatabase("doctor");
  private final LocalMySqlDatabase target = LocalMySql.shared().createDatabase("doctor");
  private final String name = source.name();
  @TempDir Path dir;

  @BeforeEach
  void createTable() {
    source.execute(
        "CREATE TABLE `or ders` (id int PRIMARY KEY, total decimal(12,2))",
        "CREATE TABLE wide (k varchar(20) PRIMARY KEY)",
        "CREATE USER " + name,
        "GRANT SHOW VIEW ON " + name + ".* TO " + name,
        "GRANT SHOW VIEW ON " + target.name() + ".* TO " + name);
  }

  @AfterEach
  void drop() {
    source.execute("DROP USER " + name);
    source.close();
    target.close();
  }

  private Doctor doctor(String sourceUser, String targetUser) {
    return new Doctor(
        dir,
        """
        name: %1$s
        source: {url: '%2$s', user: %3$s, tables: [%1$s.*]}
        target: {url: '%4$s', user: %5$s, tables: [%1$s.or ders, %1$s.wide]}
        tables: {%1$s.or ders: {target: %6$s.or ders}, %1$s.wide: {target: %6$s.wide}}
        """
            .formatted(name, source.url(), sourceUser, target.url(), targetUser, target.name()));
  }

  private Doctor asRoot() {
    return doctor("root", "root");
  }

  /** The fix goes in for this test alone, since the server is shared. */
  private void with(String variable, String value, Runnable test) {
    String before = source.query("SELECT CONCAT(@@GLOBAL." + variable + ")").get(0);
    source.execute("SET GLOBAL " + variable + " = " + value);
    try {
      test.run();
    } finally {
      source.execute("SET GLOBAL " + variable + " = " + before);
    }
  }

  private void run(String fix) {
    source.execute(fix.replace("SET PERSIST", "SET GLOBAL"));
  }

  @Test
  void isCleanForEveryTypeBeforeAndAfterTheSinkHasMadeItsTables() {
    source.execute(
        """
        ALTER TABLE wide ADD (a tinyint(1), b bigint unsigned, c json,
          d enum('x', 'y'), e set('x'), f timestamp(3) NULL, g datetime, h time(6), i year, j bit(9),
          l blob, m binary(3), n char(2), o text, p float, q double, r point, s date)""");
    asRoot().visit().isCleanIn("Source", "Target");
    assertThat(target.query("SHOW TABLES")).isEmpty();
    asRoot().prepareTarget();
    asRoot().visit().isCleanIn("Source", "Target");
  }

  @Test
  void sourceGrants() {
    Doctor doctor = doctor(name, "root");
    doctor.cures("problem", "Source replication grants", this::run, "SLAVE", "CLIENT");
    doctor.cures("problem", "Source tables, keys and grants", this::run).isCleanIn("Source");
  }

  @Test
  void binlogSettings() {
    String check = "Source binlog settings";
    with("binlog_row_image", "MINIMAL", () -> asRoot().cures("problem", check, this::run));
    with(
        "binlog_format",
        "STATEMENT",
        () -> {
          asRoot().visit().shows("problem", "Target server", "STATEMENT");
          asRoot().cures("problem", check, this::run).isCleanIn("Target");
        });
  }

  @Test
  void retention() {
    with(
        "binlog_expire_logs_seconds",
        "7200",
        () -> asRoot().cures("warning", "Source binlog retention", this::run, "7200 seconds"));
  }

  @Test
  void tableWithNoKey() {
    source.execute("CREATE TABLE visits (n int)");
    asRoot().visit().shows("problem", "Source tables, keys and grants", "no primary key");
    assertThat(Wiring.capture(asRoot().configuration()).tables())
        .containsExactlyInAnyOrder(
            new SourceTable(new TableName(name, "or ders"), true, true),
            new SourceTable(new TableName(name, "wide"), true, true),
            new SourceTable(new TableName(name, "visits"), false, true));
  }

  @Test
  void targetThatIsReadOnly() {
    with(
        "read_only",
        "ON",
        () -> {
          asRoot().visit().isCleanIn("Target");
          doctor("root", name).cures("problem", "Target server", this::run);
        });
  }

  @Test
  void targetPermissions() {
    Doctor doctor = doctor("root", name);
    doctor.visit().shows("problem", "Target permissions", "CREATE");
    doctor.cures("problem", "Target bookkeeping", this::run).shows("ok", "Target permissions");
    doctor.prepareTarget();
    doctor.cures("warning", "Target schema changes", this::run, "ALTER").isCleanIn("Target");
    source.execute("REVOKE DELETE ON " + target.name() + ".* FROM " + name);
    doctor.cures("problem", "Target bookkeeping", this::run, "lacks DELETE on");
  }

  @Test
  void permissionsThatComeFromARoleOrAPattern() {
    String role = name + "_role";
    String given = LocalMySql.shared().isMariaDb() ? " FOR " : " TO ";
    source.execute(
        "CREATE ROLE " + role,
        "GRANT ALL ON `" + target.name().replace("_", "\\_") + "%`.* TO " + role,
        "REVOKE SHOW VIEW ON " + target.name() + ".* FROM " + name,
        "GRANT " + role + " TO " + name,
        "SET DEFAULT ROLE " + role + given + name);
    doctor("root", name).visit().isCleanIn("Target");
    doctor("root", name).prepareTarget();
  }

  @Test
  void targetColumnsAndTypes() {
    target.execute("CREATE TABLE `or ders` (id smallint PRIMARY KEY) ENGINE=MyISAM");
    asRoot().cures("problem", "Target tables", this::run, "MyISAM");
    asRoot().cures("warning", "Target columns", this::run, "lacks the column total");
    asRoot().cures("warning", "Target types", this::run, "is smallint").isCleanIn("Target");
  }
}
