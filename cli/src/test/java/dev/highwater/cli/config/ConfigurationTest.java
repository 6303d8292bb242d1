package dev.highwater.cli.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.highwater.TableName;
import dev.highwater.TablePattern;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigurationTest {
  private static final String SMALL =
      """
      name: shop
      source:
        url: jdbc:postgresql://127.0.0.1:5432/shop
        password: PASSWORD
        tables: [public.orders, public.order_*]
      rocketmq:
        name-server: 127.0.0.1:9876
      target:
        url: jdbc:postgresql://127.0.0.1:5433/replica
      """;

  @TempDir Path dir;
  private final Map<String, String> environment = new HashMap<>();

  @Test
  void readsEveryKey() throws IOException {
    Configuration read =
        read(
            """
            name: shop
            source:
              url: jdbc:postgresql://127.0.0.1:5432/shop
              user: cdc
              password: one
              tables:
                - public.orders
                - inventory.*
              slot: my_slot
              publication: my_publication
            rocketmq: {name-server: 127.0.0.1:9876, topic: t, group: g, queues: 3, instance-id: i,
              access-key: a, secret-key: s}
            target:
              url: jdbc:postgresql://127.0.0.1:5433/replica
              user: writer
              password: two
              tables: ['*.products']
              deletes: soft
              max-parked: 7
            tables:
              inventory.products: {target: public.products}
            state-dir: var/agent
            """);

    Source source = read.source().orElseThrow();
    assertThat(read.name()).isEqualTo("shop");
    assertThat(source.database().user()).contains("cdc");
    assertThat(source.database().password()).contains("one");
    assertThat(source.tables()).hasToString("[public.orders, inventory.*]");
    assertThat(source.slot()).contains("my_slot");
    assertThat(source.publication()).contains("my_publication");
    Broker broker = read.broker().orElseThrow();
    assertThat(broker.access()).hasToString("127.0.0.1:9876");
    assertThat(broker.access().hook()).isNotNull();
    assertThat(broker.topic()).contains("t");
    assertThat(broker.group()).contains("g");
    assertThat(broker.queues()).contains(3);
    assertThat(broker.instanceId()).contains("i");
    Target target = read.target().orElseThrow();
    assertThat(target.database().orElseThrow().url().value()).endsWith(":5433/replica");
    assertThat(target.database().orElseThrow().user()).contains("writer");
    assertThat(target.database().orElseThrow().password()).contains("two");
    assertThat(target.tables()).hasToString("[*.products]");
    assertThat(target.softDeletes()).isTrue();
    assertThat(target.maxParked()).contains(7);
    assertThat(target.renames())
        .isEqualTo(
            Map.of(new TableName("inventory", "products"), new TableName("public", "products")));
    assertThat(read.stateDir()).isEqualTo(dir.resolve("var/agent"));
  }

  @Test
  void hasSafeDefaultsAndPrintsNoSecret() throws IOException {
    Configuration read = read(SMALL.replace("/replica", "/replica?password=PASSWORD"));

    assertThat(read.stateDir()).isEqualTo(dir.resolve("state"));
    assertThat(read.target().orElseThrow().tables()).containsExactly(TablePattern.ALL);
    assertThat(read.target().orElseThrow().softDeletes()).isFalse();
    assertThat(read.toString()).contains("/replica").doesNotContain("PASSWORD");
  }

  @ParameterizedTest
  @ValueSource(strings = {"007", "no", "1e3", "null", "~", "0x1F", "1_000", "a$b$$c", "pä#ß"})
  void takesScalarsAsWritten(String password) throws IOException {
    assertThat(passwordIn(SMALL.replace("PASSWORD", password))).isEqualTo(password);
  }

  @Test
  void fillsVariablesAfterParsingAndOnlyOnce() throws IOException {
    environment.put("SECRET", "a: [b\n#'\"\\1$1${OTHER}");

    assertThat(passwordIn(SMALL.replace("PASSWORD", "x${SECRET}y$${Z}")))
        .isEqualTo("xa: [b\n#'\"\\1$1${OTHER}y${Z}");
  }

  @Test
  void readsTheSameWhateverTheEditorSaved() throws IOException {
    String text = SMALL.replace("PASSWORD", "pä");
    String plain = read(text).toString();

    for (byte[] saved :
        List.of(
            ("\uFEFF" + text).getBytes(UTF_8),
            text.replace("\n", "\r\n").getBytes(UTF_8),
            ("\n" + text.replace("\n", "  \n\n")).getBytes(UTF_8),
            text.strip().getBytes(UTF_8),
            text.getBytes(UTF_16))) {
      Configuration read = read(saved, Need.values());
      assertThat(read).hasToString(plain);
      assertThat(read.source().orElseThrow().database().password()).contains("pä");
    }
    assertThatThrownBy(() -> read(text.getBytes(ISO_8859_1), Need.values()))
        .hasMessageContaining("Save it as UTF-8");
  }

  @Test
  void listsEveryProblemInOrderWithLineAndKey() {
    assertThat(
            problems(
                """
                source:
                  url: postgres://127.0.0.1/shop
                  password: ${FIRST}${SECOND}
                  tables: [orders]
                  slot: Not-A-Slot
                rocketmq:
                  name_server: 127.0.0.1:9876
                  topic: a.b
                  queues: 0
                  queues: 2
                  access-key: a
                target:
                  user: [writer]
                  deletes: sometimes
                  max-parked: many
                """))
        .zipSatisfy(
            List.of(
                "1: name: This is missing",
                "2: source.url: The URL is not of the form",
                "3: source.password: The environment variable FIRST is not set",
                "3: source.password: The environment variable SECOND is not set",
                "4: source.tables: 'orders' is not a table name",
                "5: source.slot: ",
                "6: rocketmq.secret-key: This is missing",
                "7: rocketmq.name_server: Unknown key. Did you mean name-server?",
                "8: rocketmq.topic: 'a.b' cannot name",
                "9: rocketmq.queues: ",
                "10: rocketmq.queues: This is already set on line 9",
                "12: target.url: This is missing",
                "13: target.user: This must be one value",
                "14: target.deletes: Write hard or soft",
                "15: target.max-parked: Write a whole number"),
            (line, start) -> assertThat(line).startsWith(file() + ":" + start));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          `  USER: a`                                 | target.USER: Unknown key. Did you mean user?
          `  username: a`                             | Did you mean user?
          `  maxParked: 1`                            | Did you mean max-parked?
          `  pasword: a`                              | Did you mean password?
          `  colour: a`                               | The keys here are url, user, password
          `  user:`                                   | target.user: There is no value
          `  user: ''`                                | target.user: The value is empty
          `  tables: public.orders`                   | target.tables: This must be a list
          `  tables: []`                              | target.tables: This must be a list
          `  tables: [public.customers]`              | Nothing in source.tables matches public.customers
          `  tables: [public.cust*]`                  | Nothing in source.tables matches public.cust*
          state_dir: a                                | Did you mean state-dir?
          state-dir: shop.yaml                        | is a file. Name a folder
          redis: {url: 'http://127.0.0.1'}            | redis.url:
          redis: {expire-after: 1h}                   | redis.url: This is missing
          tables: [public.orders]                     | tables: This must hold keys
          tables: {public.orders: {key: id}}          | tables."public.orders".key: This must be a list
          tables: {public.orders: {key: [a, a]}}      | names a column twice
          tables: {public.orders: {key: [a], exclude: [a]}} | cannot be excluded
          tables: {public.orders: {key: [a], append-only: true}} | Keep one of key and append-only
          tables: {public.orders: {backfill: no}}     | Write auto or never
          tables: {public.orders: {append-only: no}}  | append-only: Write true or false
          tables: {public.users: {target: a.b}}       | Nothing in source.tables matches public.users
          tables: {public.order_*: {target: a.b}}     | Name one table
          tables: {public.order_a: {target: public.orders}} | public.orders is also written to this table
          """)
  void namesTheOneProblemOfALine(String line, String problem) {
    assertThat(problems(SMALL + line)).singleElement().asString().contains(":10: ", problem);
  }

  @Test
  void refusesWhatAMySqlSourceCannotHave() {
    assertThat(
            problems(
                """
                name: shop
                source: {url: 'jdbc:mysql://a,b/shop', tables: [shop.*], slot: s}
                rocketmq: {name-server: '127.0.0.1:9876'}
                target: {url: 'jdbc:mysql://127.0.0.1/replica'}
                tables: {shop.lines: {accept-cascades: true}}
                """))
        .hasSize(2)
        .anyMatch(problem -> problem.contains("several hosts"))
        .anyMatch(problem -> problem.contains("source.slot: Only a PostgreSQL source"));
  }

  @Test
  void refusesOtherDatabases() {
    String url = "jdbc:db2://127.0.0.1/replica";
    assertThat(problems(SMALL.replace("jdbc:postgresql://127.0.0.1:5433/replica", url)))
        .singleElement()
        .asString()
        .contains("target.url: This version does not support db2");
  }

  @Test
  void looksForCertificatesBesideTheFile() {
    assertThat(problems(SMALL.replace("rocketmq:", "rocketmq:\n  tls-ca: ca.pem")))
        .singleElement()
        .asString()
        .contains("rocketmq.tls-ca: " + dir.resolve("ca.pem") + " is missing");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "  password: \"hunter2",
        "  password: *hunter2",
        "  password: !hunter2",
        "  password: !hunter2 x",
        "  password: &hunter2",
        "  password: @hunter2",
        "  password: a: hunter2",
        "  password: [hunter2]",
        "  password: {hunter2}",
        "  password: \"\\Uhunter2 \"",
        "  password: ${hunter2",
        "  password:hunter2",
        "\tpassword: hunter2",
        "  user: a\n    password:hunter2",
        "tables: {public.orders: {password:hunter2}}",
        "tables: {public.orders: {target: a.b,hunter2}}",
        "  pasword: hunter2"
      })
  void refusesAMistypedPasswordWithoutQuotingIt(String line) {
    assertThat(problems(SMALL + line + "\n"))
        .isNotEmpty()
        .allSatisfy(
            problem -> assertThat(problem).containsPattern(":1[01]: ").doesNotContain("hunter"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"//u:hunter2@127.0.0.1:5433", "//127.0.0.1:5433/a?password=hunter2%"})
  void refusesAUrlWithoutQuotingIt(String rest) {
    assertThat(problems(SMALL.replace("//127.0.0.1:5433", rest)))
        .singleElement()
        .asString()
        .contains("target.url")
        .doesNotContain("hunter");
  }

  @Test
  void asksOnlyForTheSideThatACommandNeeds() throws IOException {
    byte[] both = (SMALL.replace("PASSWORD", "${FROM}") + "  password: ${TO}").getBytes(UTF_8);
    byte[] sourceOnly = SMALL.substring(0, SMALL.indexOf("rocketmq")).getBytes(UTF_8);

    environment.put("FROM", "a");
    assertThat(read(both, Need.SOURCE, Need.ROCKETMQ).target()).isEmpty();
    assertThatThrownBy(() -> read(both, Need.TARGET)).hasMessageContaining("variable TO");
    environment.clear();
    environment.put("TO", "b");
    assertThat(read(both, Need.ROCKETMQ, Need.TARGET).source()).isEmpty();
    assertThat(read(sourceOnly, Need.SOURCE).broker()).isEmpty();
    assertThatThrownBy(() -> read(sourceOnly, Need.values()))
        .hasMessageContainingAll("rocketmq: This is missing", "target: This is missing");
  }

  @Test
  void refusesToMirrorATableOntoItself() throws IOException {
    String same = SMALL.replace("127.0.0.1:5433/replica", "LOCALHOST/shop?ssl=false");
    String oneTable = same + "  tables: [public.orders]\ntables:\n  public.orders: {target: ";

    assertThat(problems(same)).singleElement().asString().contains("source's own database");
    assertThat(problems(oneTable + "public.order_copy}")).hasSize(1);
    assertThat(read(oneTable + "copy.orders}").target()).isPresent();
  }

  @Test
  void anotherDatabaseOfOneMySqlServerIsATargetUnlessItIsCaptured() throws IOException {
    String yaml =
        "name: shop\nrocketmq: {name-server: 'mq:1'}\nsource: {url: 'jdbc:mysql://db/shop', tables: ['%s']}\ntarget: {url: 'jdbc:mysql://db/%s'}\n";
    assertThat(read(yaml.formatted("shop.*", "replica")).target()).isPresent();
    assertThat(problems(yaml.formatted("shop.*", "shop"))).hasSize(1);
    assertThat(problems(yaml.formatted("*.orders", "replica"))).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "public.a*, public.*z, true",
    "*.a*m*z, x.ab*yz, true",
    "public.ab, *.a*, true",
    "public.ab*, public.ac*, false",
    "public.*ab, public.*bb, false",
    "one.*, two.*, false"
  })
  void knowsWhetherPatternsOverlap(String one, String other, boolean overlap) {
    assertThat(Overlap.exists(TablePattern.parse(one), TablePattern.parse(other)))
        .isEqualTo(Overlap.exists(TablePattern.parse(other), TablePattern.parse(one)))
        .isEqualTo(overlap);
  }

  @Test
  void explainsAFileThatIsNoConfiguration() {
    assertThatThrownBy(() -> Configuration.read(file(), environment, Set.of()))
        .hasMessage(file() + ": There is no such file.");
    assertThatThrownBy(() -> Configuration.read(dir, environment, Set.of()))
        .hasMessageContaining("cannot be read");
    assertThat(problems("# nothing\n")).singleElement().asString().contains("is empty");
    assertThat(problems("- a")).singleElement().asString().contains("must hold keys");
    assertThat(problems(SMALL + "---\n" + SMALL)).singleElement().asString().contains(":10: ");
  }

  private Path file() {
    return dir.resolve("shop.yaml");
  }

  private Configuration read(String text) throws IOException {
    return read(text.getBytes(UTF_8), Need.values());
  }

  private Configuration read(byte[] bytes, Need... needs) throws IOException {
    return Configuration.read(Files.write(file(), bytes), environment, Set.of(needs));
  }

  private String passwordIn(String text) throws IOException {
    return read(text).source().orElseThrow().database().password().orElseThrow();
  }

  private List<String> problems(String text) {
    ConfigurationException refusal = assertThrows(ConfigurationException.class, () -> read(text));
    assertThat(refusal).hasNoCause();
    return refusal.getMessage().lines().toList();
  }
}
