package dev.highwater.cli;

import static dev.highwater.cli.PeerEvents.canal;
import static dev.highwater.cli.PeerEvents.debezium;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.jdbc.JdbcSink;
import dev.highwater.runtime.Applied;
import dev.highwater.runtime.Handler;
import dev.highwater.runtime.Highwater;
import dev.highwater.runtime.RemoteControl;
import dev.highwater.servers.ChildJvm;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import dev.highwater.spi.SinkException;
import dev.highwater.test.MemoryFeed;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ApplyIT {
  private final LocalDatabase target = LocalPostgres.shared().createDatabase("apply");

  record Item(int id, String name) {}

  record Booking(int id, LocalDate bookedOn, List<String> tags) {}

  @AfterEach
  void drop() {
    target.close();
  }

  private Highwater pipeline() {
    return Highwater.pipeline("files").to(JdbcSink.at(target.url()).user(target.user()));
  }

  private String yaml() {
    return "name: files\ntarget: {url: '%s', user: postgres}".formatted(target.url());
  }

  private Applied mirror(String... lines) throws Exception {
    return apply(pipeline().mirror("*.*"), lines);
  }

  private static Applied apply(Highwater pipeline, String... lines) throws Exception {
    return pipeline.apply(new ByteArrayInputStream(String.join("\n", lines).getBytes(UTF_8)));
  }

  @Test
  void theCommandCountsAndNamesBadLinesHoweverTheFileWasSaved(@TempDir Path dir) throws Exception {
    target.execute(PeerEvents.TABLE);
    try (Commands commands = new Commands(dir)) {
      String yaml = commands.file("a.yaml", yaml());
      String events =
          commands.file(
              "events.jsonl",
              String.join(
                  "\r\n",
                  "\uFEFF" + debezium("c", 1, "new", 200),
                  " ",
                  "{not json",
                  debezium("u", 1, "old", 100),
                  debezium("c", 2, "two", 300),
                  "",
                  ""));
      Answer.to("apply", yaml, events)
          .shows(1, "events.jsonl, line 3: ", "2 applied, 1 stale, 1 parked");
    }
    assertThat(target.query(PeerEvents.ROWS)).containsExactly("1|new", "2|two");
  }

  @Test
  void theCommandSpellsOutWhatWouldSteerATerminal(@TempDir Path dir) throws Exception {
    target.execute(
        PeerEvents.TABLE, "ALTER TABLE shop.items ADD CONSTRAINT \"\033[2J\" CHECK (id > 1)");
    Path yaml = Files.writeString(dir.resolve("a.yaml"), yaml());
    Path events = Files.writeString(dir.resolve("events.jsonl"), debezium("c", 1, "one", 100));

    Answer answer = Answer.to("apply", yaml.toString(), events.toString()).shows(1, "u001b[2J");

    assertThat(answer.output()).doesNotContain("\033");
  }

  @Test
  void aLaterFileFollowsAnEarlierOneAndRevivesNothing() throws Exception {
    target.execute(PeerEvents.TABLE);
    mirror(
        debezium("r", 1, "copied", 500), debezium("c", 2, "two", 600), debezium("d", 2, null, 700));
    Applied second =
        mirror(
            debezium("u", 1, "followed", 450),
            debezium("c", 2, "two", 600),
            debezium("r", 1, "copied", 500));
    assertThat(target.query(PeerEvents.ROWS)).containsExactly("1|followed");
    assertThat(second).isEqualTo(new Applied(1, 2, List.of(), List.of()));
  }

  @Test
  void anotherRowsSnapshotLetsNoStaleChangeThrough() throws Exception {
    target.execute(PeerEvents.TABLE);
    mirror(debezium("u", 1, "new", 200), debezium("r", 2, "two", 900));
    assertThat(mirror(debezium("u", 1, "old", 100)).stale()).isEqualTo(1);
    assertThat(target.query(PeerEvents.ROWS)).containsExactly("1|new", "2|two");
  }

  @Test
  void aFreshSnapshotRepairsARow() throws Exception {
    target.execute(PeerEvents.TABLE);
    mirror(debezium("u", 1, "right", 200));
    target.execute("UPDATE shop.items SET name = 'damaged'");
    mirror(debezium("r", 1, "right", 300));
    assertThat(target.query(PeerEvents.ROWS)).containsExactly("1|right");
  }

  @Test
  void withNoSchemaNoValueIsRoundedOrCutToItsColumn() throws Exception {
    target.execute(
        "CREATE SCHEMA shop",
        "CREATE TABLE shop.items (id int PRIMARY KEY, price numeric(9,2), prices numeric(9,2)[], seen timestamptz(3), code varchar(2))");
    Highwater pipeline = pipeline().mirror("*.*").tableOfTopic("", "shop.items");
    String[] lines = {
      "{\"id\":1,\"price\":1.500,\"seen\":\"2024-01-01T00:00:00.123000Z\",\"code\":\"a \"}",
      "{\"id\":2,\"price\":1.005}",
      "{\"id\":3,\"prices\":[1,1.005]}",
      "{\"id\":4,\"seen\":\"2024-01-01T00:00:00.1234Z\"}",
      "{\"id\":5,\"code\":\"ab \"}",
      "{\"type\":\"INSERT\",\"data\":[{\"id\":\"6\",\"price\":\"1.005\"}]}"
    };
    assertThat(apply(pipeline, lines).parked())
        .hasSize(5)
        .allSatisfy(line -> assertThat(line.cause()).contains("would round or cut"));
    assertThat(target.query("SELECT id, price FROM shop.items")).containsExactly("1|1.50");

    target.execute("ALTER TABLE shop.items ALTER price TYPE numeric(9,3)");
    apply(pipeline);
    assertThat(target.query("SELECT id FROM shop.items WHERE price = 1.005"))
        .containsExactlyInAnyOrder("2", "6");
  }

  @Test
  void indentedJsonIsRefusedWholeAndAnArrayByItsLine() throws Exception {
    assertThatThrownBy(() -> mirror("[", "  " + debezium("c", 1, "one", 100), "]"))
        .hasMessageContaining("jq -c '.[]'");
    assertThat(mirror("[{}]").parked())
        .singleElement()
        .satisfies(line -> assertThat(line.cause()).contains("line of its own"));
  }

  @Test
  void withNoTypesAnywhereItStopsAtThatLine() {
    assertThatThrownBy(() -> mirror("", debezium("c", 1, "one", 100)))
        .isInstanceOf(SinkException.class)
        .hasMessageContaining("Stopped at line 2")
        .hasMessageContaining("shop.items");
  }

  @Test
  void oneRefusedRowOfManyIsParkedAloneAndLandsOnceItFits() throws Exception {
    target.execute(
        PeerEvents.TABLE, "ALTER TABLE shop.items ADD CONSTRAINT fit CHECK (name <> 'bad')");
    Applied first =
        mirror(canal("INSERT", "1", "one", "2", "bad", "3", "three"), canal("UPDATE", "3", "last"));
    assertThat(first.applied()).isEqualTo(3);
    assertThat(first.parked()).extracting(Applied.Line::number).containsExactly(1L);

    target.execute("ALTER TABLE shop.items DROP CONSTRAINT fit");
    mirror();
    assertThat(target.query(PeerEvents.ROWS)).containsExactly("1|one", "2|bad", "3|last");
  }

  @Test
  void anotherProducersParkedChangeNamesItsRow() throws Exception {
    target.execute(
        PeerEvents.TABLE, "ALTER TABLE shop.items ADD CONSTRAINT fit CHECK (name <> 'bad')");
    mirror(debezium("c", 1, "bad", 100), canal("INSERT", "2", "bad"), "{not json");

    List<Integer> ids = new ArrayList<>();
    try (RemoteControl parking = pipeline().mirror("*.*").from(new MemoryFeed(1, 1)).attach()) {
      assertThat(parking.parked().count()).isEqualTo(3);
      parking
          .parked()
          .forEach(
              entry ->
                  entry
                      .change()
                      .ifPresent(change -> ids.add(change.key().get("id", Integer.class))));
    }
    assertThat(ids).containsExactlyInAnyOrder(1, 2);
  }

  @Test
  void parkedRowsKeepTheirOrderUntilTheirTableIsNamed() throws Exception {
    target.execute(PeerEvents.TABLE);
    assertThat(mirror("{\"id\":1,\"name\":\"first\"}", "{\"id\":1,\"name\":\"second\"}").parked())
        .hasSize(2);
    apply(pipeline().mirror("*.*").tableOfTopic("", "shop.items"));
    assertThat(target.query(PeerEvents.ROWS)).containsExactly("1|second");
    assertThat(target.query("SELECT cause FROM highwater.parked")).isEmpty();
  }

  @Test
  void aTransactionalHandlerGetsARepeatedStreamOnce() throws Exception {
    target.execute("CREATE TABLE calls (n serial, name text)");
    Handler record =
        Handler.on("shop.items")
            .as(Item.class)
            .upserts()
            .each(
                (change, transaction) -> {
                  try (PreparedStatement insert =
                      transaction.prepareStatement("INSERT INTO calls (name) VALUES (?)")) {
                    insert.setString(1, change.row().name());
                    insert.execute();
                  }
                });
    String[] stream = {
      debezium("c", 1, "a", 100), debezium("c", 2, "b", 100), debezium("u", 1, "c", 200)
    };
    Highwater pipeline = pipeline().key("shop.items", "id").handlers(record);
    apply(pipeline, stream);
    apply(pipeline, stream);
    apply(pipeline, debezium("u", 1, "tie", 200));
    assertThat(target.query("SELECT name FROM calls ORDER BY n"))
        .containsExactly("a", "b", "c", "tie");
  }

  @Test
  void aHandlerGetsEveryRowOfAMessage() throws Exception {
    List<String> names = new ArrayList<>();
    Handler collect =
        Handler.on("shop.items")
            .as(Item.class)
            .upserts()
            .each(change -> names.add(change.row().name()));
    apply(
        Highwater.pipeline("files").handlers(collect),
        canal("INSERT", "1", "a", "2", "b"),
        canal("UPDATE", "1", "c"));
    assertThat(names).containsExactly("a", "b", "c");
  }

  @Test
  void withNoSchemaAHandlersRecordGivesTheTypes() throws Exception {
    List<Booking> seen = new ArrayList<>();
    Handler collect =
        Handler.on("shop.bookings")
            .as(Booking.class)
            .upserts()
            .each(change -> seen.add(change.row()));
    apply(
        Highwater.pipeline("files")
            .handlers(collect)
            .tableOfTopic("", "shop.bookings")
            .key("shop.bookings", "id"),
        "{\"id\":1,\"booked_on\":19000,\"tags\":null,\"__op\":\"c\"}");
    assertThat(seen).containsExactly(new Booking(1, LocalDate.of(2022, 1, 8), null));
  }

  @Test
  void aRunThatAnotherOvertakesSaysSo() {
    target.execute(PeerEvents.TABLE);
    InputStream overtaken =
        new ByteArrayInputStream(debezium("c", 1, "one", 100).getBytes(UTF_8)) {
          @Override
          public synchronized int read(byte[] buffer, int from, int length) {
            assertThatCode(() -> mirror(debezium("c", 2, "two", 200))).doesNotThrowAnyException();
            return super.read(buffer, from, length);
          }
        };
    assertThatThrownBy(() -> pipeline().mirror("*.*").apply(overtaken))
        .hasMessageContaining("Another process");
  }

  @Test
  void changesUnderAnOldKeyLandBeforeTheTableTakesTheNew() throws Exception {
    Applied result =
        mirror(
            canal("INSERT", "1", "a", "2", "b"),
            canal("INSERT", "2", "c").replace("[\"id\"]", "[\"id\",\"name\"]"));

    assertThat(target.query(PeerEvents.ROWS + ", name")).containsExactly("1|a", "2|b", "2|c");
    assertThat(result.warnings()).singleElement().asString().contains("shop.items was set up anew");
  }

  @Test
  void aNewKeyNeverEmptiesATableThatNoBackfillWouldFill() throws Exception {
    mirror(canal("INSERT", "1", "a"));
    String renamed = canal("INSERT", "2", "b").replace("\"id\"", "\"uid\"");

    assertThatThrownBy(() -> mirror(renamed)).hasMessageContaining("rename or fill those columns");
    target.execute("ALTER TABLE shop.items RENAME id TO uid");
    mirror(renamed);

    assertThat(target.query("SELECT uid, name FROM shop.items ORDER BY uid"))
        .containsExactly("1|a", "2|b");
  }

  @Test
  void aTableThatWasDroppedIsReportedUnlessASnapshotFillsIt() throws Exception {
    assertThat(mirror(canal("INSERT", "1", "a")).warnings()).isEmpty();
    target.execute("DROP TABLE shop.items");
    assertThat(mirror(canal("INIT", "1", "a")).warnings()).isEmpty();
    target.execute("DROP TABLE shop.items");

    assertThat(mirror(canal("INSERT", "2", "b")).warnings()).hasSize(1);
    try (RemoteControl control = pipeline().mirror("*.*").from(new MemoryFeed(1, 1)).attach()) {
      assertThat(control.losses()).singleElement().asString().contains("verify --repair");
    }
  }

  @Test
  void aSnapshotsRowsThatFollowANewColumnAreNoLoss() throws Exception {
    String wider =
        canal("INSERT", "2", "b")
            .replace("\"name\":\"b\"", "\"name\":\"b\",\"more\":\"1\"")
            .replace("\"id\":\"int(11)\"", "\"id\":\"int(11)\",\"more\":\"int(11)\"");
    mirror(wider);
    mirror(canal("INIT", "1", "a"));

    assertThat(mirror(wider).warnings()).isEmpty();
  }

  @Test
  void positionsThatHaveJumpedBackAreReportedByEachFileUntilASnapshot() throws Exception {
    target.execute(PeerEvents.TABLE);
    long time = 1_700_000_000_000L;
    mirror(debezium("c", 1, "before", 9_000, time));

    for (int file = 1; file <= 2; file++) {
      assertThat(mirror(debezium("u", 1, "lost", 100 + file, time + 60_000L * file)).warnings())
          .singleElement()
          .asString()
          .contains("jumped back");
    }

    assertThat(mirror(debezium("r", 1, "anew", 200, time + 300_000)).warnings()).isEmpty();
    assertThat(target.query(PeerEvents.ROWS)).containsExactly("1|anew");
  }

  @Test
  void aColumnThatIsSentAnewOrNoLongerIsWarnedOf(@TempDir Path dir) throws Exception {
    target.execute(PeerEvents.TABLE, "ALTER TABLE shop.items ADD more int DEFAULT 7");
    try (Commands commands = new Commands(dir)) {
      String yaml = commands.file("a.yaml", yaml());
      String events =
          commands.file(
              "events.jsonl",
              debezium("c", 1, "a", 100)
                  + "\n"
                  + debezium("u", 1, "b", 200).replace("\"name\":\"b\"", "\"more\":1"));

      ChildJvm apply = commands.start("apply", yaml, events);

      assertThat(apply.awaitExit()).isZero();
      assertThat(apply.output())
          .containsOnlyOnce("Changes of shop.items lack name")
          .containsOnlyOnce("the target's default in more");
    }
  }
}
