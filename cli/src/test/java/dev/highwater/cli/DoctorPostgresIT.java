package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test breaks a PostgreSQL source or target in one way, and runs the fix that is printed. */
class DoctorPostgresIT {
  private static final String ORDERS = "\"Odd Shop\".\"Or'ders\"";

  private final LocalDatabase source = LocalPostgres.shared().createDatabase("doctor");
  private final LocalDatabase target = LocalPostgres.shared().createDatabase("doctor");
  private final String name = source.name();
  private final String role = "\"" + name + " User\"";
  @TempDir Path dir;

  @BeforeEach
  void createTable() {
    source.execute(
        "CREATE SCHEMA \"Odd Shop\"",
        "CREATE TABLE " + ORDERS + " (id int PRIMARY KEY, total numeric(12,2), note text)",
        "CREATE ROLE " + role + " LOGIN");
  }

  @AfterEach
  void drop() {
    source.close();
    target.close();
  }

  private Doctor doctor(String sourceUser, String targetUser, String targetKeys) {
    return new Doctor(
        dir,
        """
        name: %s
        source: {url: '%s', user: '%s', tables: ['*.*']}
        target: {url: '%s', user: '%s' %s}
        """
            .formatted(name, source.url(), sourceUser, target.url(), targetUser, targetKeys));
  }

  private Doctor asSuperuser() {
    return doctor("postgres", "postgres", "");
  }

  private Doctor asWriter() {
    return doctor("postgres", name + " User", "");
  }

  private void createTarget(String columns) {
    target.execute("CREATE SCHEMA \"Odd Shop\"", "CREATE TABLE " + ORDERS + " (" + columns + ")");
  }

  @Test
  void sourceGrants() {
    Doctor doctor = doctor(name + " User", "postgres", "");
    source.execute("ALTER TABLE " + ORDERS + " ENABLE ROW LEVEL SECURITY");
    doctor.cures("problem", "Source replication grant", source::execute);
    doctor.cures(
        "problem", "Source grants on tables", source::execute, "USAGE", "SELECT", "BYPASSRLS");
    assertThat(doctor.cures("problem", "Source publication", source::execute).status()).isZero();
  }

  @Test
  void tableMissingFromThePublication() {
    source.execute("CREATE PUBLICATION " + name);
    asSuperuser().cures("problem", "Source published tables", source::execute, "lacks Odd Shop");
  }

  @Test
  void keysAndReplicaIdentity() {
    String check = "Source keys and replica identity";
    source.execute("ALTER TABLE " + ORDERS + " REPLICA IDENTITY NOTHING");
    asSuperuser().cures("problem", check, source::execute);
    source.execute("CREATE TABLE visits (n int)");
    asSuperuser().visit().shows("problem", check, "public.visits has no primary key");
  }

  @Test
  void listedTableThatDoesNotExist() {
    new Doctor(dir, asSuperuser().yaml().replace("*.*", "public.none"))
        .visit()
        .shows("problem", "Source tables", "no table public.none");
  }

  @Test
  void slotThatIsForSomethingElse() {
    source.execute("SELECT pg_create_logical_replication_slot('" + name + "', 'test_decoding')");
    asSuperuser().cures("problem", "Source replication slot", source::execute, "test_decoding");
  }

  @Test
  void abandonedSlot() {
    String slot = name + "_old";
    String check = "Source abandoned slots";
    source.execute("SELECT pg_create_logical_replication_slot('" + slot + "', 'pgoutput')");
    asSuperuser().visit().shows("warning", check, slot).commands(check).stream()
        .filter(command -> command.contains(slot))
        .forEach(source::execute);
    assertThat(asSuperuser().visit().of(check)).doesNotContain(slot);
  }

  @Test
  void transactionOfAnotherUserAndDatabaseThatBlocksASnapshot() throws Exception {
    try (Connection other = target.connect();
        Statement statement = other.createStatement()) {
      statement.execute("BEGIN; CREATE TABLE held ()");
      doctor(name + " User", "postgres", "")
          .cures(
              "warning",
              "Source open transactions",
              fix -> {
                source.execute(fix);
                Mirror.patiently().until(() -> !other.isValid(1));
              },
              target.name());
    }
  }

  @Test
  void stateThatCannotBeRead() throws Exception {
    Files.writeString(Files.createDirectory(dir.resolve("state")).resolve("capture.json"), "{");
    asSuperuser().visit().shows("problem", "Source state folder", "it is damaged");
    new Doctor(dir, asSuperuser().yaml() + "state-dir: state/capture.json/below")
        .visit()
        .shows("problem", "Source state folder", "is not a folder");
  }

  @Test
  void wrongLogins() {
    doctor("nobody", "nobody", "")
        .visit()
        .shows("problem", "Source connection", "\"nobody\" does not exist")
        .shows("problem", "Target connection", "user and password");
  }

  @Test
  void targetThatIsReadOnly() {
    target.execute("ALTER ROLE " + role + " SET default_transaction_read_only = on");
    asWriter().cures("problem", "Target server", target::execute);
  }

  @Test
  void permissionsToCreate() {
    target.execute("CREATE SCHEMA \"Odd Shop\"");
    asWriter().cures("problem", "Target bookkeeping", target::execute, "CREATE ON DATABASE");
    asWriter().cures("problem", "Target permissions", target::execute, "CREATE ON SCHEMA");
    assertSinkStarts(asWriter());
  }

  @Test
  void permissionsOnWhatAnotherUserMade() {
    assertSinkStarts(asSuperuser());
    target.execute("ALTER TABLE " + ORDERS + " ENABLE ROW LEVEL SECURITY");
    asWriter().cures("problem", "Target bookkeeping", target::execute, "ALL TABLES");
    new Doctor(dir, asWriter().yaml().replaceFirst("source: .*\n", ""))
        .cures("problem", "Target permissions", target::execute, "DELETE, INSERT", "BYPASSRLS");
    assertSinkStarts(asWriter());
    asWriter().cures("warning", "Target schema changes", target::execute, "OWNER TO");
    target.execute("UPDATE highwater.format SET version = 99");
    asWriter().visit().shows("problem", "Target bookkeeping", "format version 99");
  }

  @Test
  void tableThatMustBeAlteredByItsOwner() {
    createTarget("id int PRIMARY KEY, total numeric, note text");
    asWriter().cures("problem", "Target permissions", target::execute, "OWNER TO");
  }

  @Test
  void columns() {
    createTarget("id int, total numeric, own int NOT NULL");
    List<String> index =
        asSuperuser()
            .visit()
            .shows("problem", "Target tables", "no unique index")
            .commands("Target tables");
    index.forEach(target::execute);
    asSuperuser().cures("problem", "Target tables", target::execute, "NOT NULL with no default");
    asSuperuser().cures("warning", "Target columns", target::execute, "lacks the column note");
    assertSinkStarts(asSuperuser());
  }

  @Test
  void types() {
    createTarget("id text PRIMARY KEY, total numeric(5,1), note int");
    Doctor.Visit visit = asSuperuser().visit();
    assertThat(visit.commands("Target types")).hasSize(2);
    asSuperuser().cures("warning", "Target types", target::execute, "numeric(5,1)", "integer");
  }

  @Test
  void typeThatTheSinkWidensByItselfIsNoFinding() {
    assertSinkStarts(asSuperuser());
    source.execute("ALTER TABLE " + ORDERS + " ALTER id TYPE bigint, ADD later int");
    asSuperuser().visit().isCleanIn("Target");
  }

  @Test
  void strictSchema() {
    Doctor doctor = doctor("postgres", "postgres", ", schema: strict");
    doctor.cures("problem", "Target tables", target::execute, "CREATE TABLE");
    assertSinkStarts(doctor);
    source.execute("ALTER TABLE " + ORDERS + " ADD later int");
    doctor.cures("problem", "Target tables", target::execute, "ADD COLUMN");
    assertSinkStarts(doctor);
  }

  @Test
  void cascadesAndTriggers() {
    createTarget("id int PRIMARY KEY REFERENCES " + ORDERS + " ON DELETE CASCADE");
    target.execute(
        "CREATE TRIGGER same BEFORE UPDATE ON "
            + ORDERS
            + " FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()");
    asSuperuser()
        .cures("problem", "Target foreign keys and triggers", target::execute, "CASCADE", "same");
  }

  @Test
  void tableOfAnotherPipeline() {
    assertSinkStarts(asSuperuser());
    new Doctor(dir, asSuperuser().yaml().replace("name: ", "name: other_"))
        .cures("problem", "Target tables", target::execute, "already mirrors");
  }

  private static void assertSinkStarts(Doctor doctor) {
    doctor.prepareTarget();
    assertThat(doctor.visit().status()).isZero();
  }
}
