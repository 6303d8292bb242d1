package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.highwater.TableName;
import dev.highwater.TablePattern;
import dev.highwater.capture.TableRules;
import dev.highwater.cli.config.Configuration;
import dev.highwater.cli.config.Need;
import dev.highwater.cli.config.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InitFromDebeziumTest {
  private static final String POSTGRES =
      """
      {"name": "shop-connector", "config": {
        "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
        "database.hostname": "db.example", "database.port": 6432, "database.dbname": "my shop",
        "database.user": "cdc", "database.password": "hunter2",
        "database.sslmode": "verify-full", "database.sslrootcert": "/etc/ca.pem",
        "database.sslpassword": "hunter2",
        "plugin.name": "pgoutput", "slot.name": "shop_slot", "topic.prefix": "shop",
        "table.include.list": "public.orders, public\\\\.(users|legacy),audit.log_.*",
        "message.key.columns": "public.legacy:region,code",
        "column.exclude.list": "public.users.password_hash",
        "column.mask.hash.SHA-256.with.salt.hunter2": "public.users.(email|phone)",
        "heartbeat.interval.ms": 10000, "snapshot.mode": "initial", "tasks.max": "1",
        "schema.history.internal.producer.sasl.jaas.config": "password=hunter2", "novel": true
      }}
      """;

  @TempDir Path dir;

  @Test
  void carriesOverAPostgresConnectorAndListsTheRest() throws IOException {
    Init init = init("connector.json", POSTGRES);

    Map<String, String> secrets = Map.of("SOURCE_PASSWORD", "a", "SOURCE_SSLPASSWORD", "b");
    Configuration read = init.read(dir, secrets, Need.SOURCE);
    Source source = read.source().orElseThrow();
    assertThat(init.status()).isZero();
    assertThat(read.name()).isEqualTo("shop-connector");
    assertThat(read.stateDir()).isEqualTo(dir.resolve("state/shop-connector"));
    assertThat(source.database().url().value())
        .isEqualTo(
            "jdbc:postgresql://db.example:6432/my%20shop?sslmode=verify-full&sslpassword=b&sslrootcert=/etc/ca.pem");
    assertThat(source.database().user()).contains("cdc");
    assertThat(source.database().password()).contains("a");
    assertThat(source.slot()).contains("shop_slot");
    assertThat(source.publication()).contains("dbz_publication");
    assertThat(init.tables(dir, secrets))
        .containsExactly("public.orders", "public.users", "public.legacy", "audit.log_*");
    assertThat(source.rules())
        .isEqualTo(
            Map.of(
                TableName.parse("public.legacy"), TableRules.DEFAULT.withKey("region", "code"),
                TableName.parse("public.users"),
                    TableRules.DEFAULT.excluding("password_hash", "email", "phone")));
    assertThat(init.unwrapped())
        .contains(
            "heartbeat.interval.ms: The agent always sends a heartbeat",
            "topic.prefix: ",
            "tasks.max: ",
            "sasl.jaas.config: ",
            "novel: Highwater has no such setting",
            "column.mask.hash.SHA-256.with.salt.SALT: ");
    assertThat(init.out() + init.err()).doesNotContain("hunter2");
    assertThat(init.err()).contains("SOURCE_PASSWORD, SOURCE_SSLPASSWORD");
  }

  @Test
  void aByteOrderMarkAndCrLfChangeNothing() throws IOException {
    assertThat(init("windows.json", "\uFEFF" + POSTGRES.replace("\n", "\r\n")))
        .isEqualTo(init("plain.json", POSTGRES));
  }

  @Test
  void readsRocketMqConnectsFlatFormWithOldNames() throws IOException {
    Init init =
        init(
            "connector.json",
            """
            {"connector.class": "org.apache.rocketmq.connect.debezium.mysql.DebeziumMysqlConnector",
             "connect.topicname": "bank", "database.server.name": "bank",
             "database.hostname": "::1", "database.user": "${file:/run/db:user}",
             "database.history.name.srv.addr": "mq.example:9876", "snapshot.mode": "schema_only",
             "database.ssl.mode": "verify_ca", "database.ssl.truststore": "/etc/ca.jks",
             "database.whitelist": "bank", "table.whitelist": "bank.user,other.user"}
            """,
            "bigquery://project/dataset");

    Configuration read = init.read(dir, Map.of("SOURCE_USER", "cdc"), Need.values());
    Source source = read.source().orElseThrow();
    assertThat(read.name()).isEqualTo("bank-highwater");
    assertThat(read.broker().orElseThrow().access()).hasToString("mq.example:9876");
    assertThat(source.database().url().value())
        .isEqualTo(
            "jdbc:mysql://[::1]:3306/?sslMode=VERIFY_CA&trustCertificateKeyStoreUrl=file:/etc/ca.jks");
    assertThat(source.database().user()).contains("cdc");
    assertThat(source.tables()).containsExactly(TablePattern.parse("bank.user"));
    assertThat(source.rules().values()).containsExactly(TableRules.DEFAULT.neverBackfilled());
  }

  @Test
  void readsDebeziumServersProperties() throws IOException {
    Init init =
        init(
            "application.properties",
            """
            \uFEFFdebezium.source.connector.class=io.debezium.connector.mariadb.MariaDbConnector\r
            debezium.source.database.hostname=${DB_HOST}
            debezium.source.database.ssl.mode=verify-full
            debezium.source.database.include.list=shop
            debezium.sink.rocketmq.producer.secret.key=hunter2
            """);

    Source source = init.read(dir, Map.of("DB_HOST", "db"), Need.SOURCE).source().orElseThrow();
    assertThat(source.database().url().value())
        .isEqualTo("jdbc:mysql://db:3306/?sslMode=VERIFY_IDENTITY");
    assertThat(source.tables()).containsExactly(TablePattern.parse("shop.*"));
    assertThat(init.out()).contains("rocketmq.secret-key").doesNotContain("hunter2");
  }

  @Test
  void aSlotOfAnotherPluginIsLeftAlone() throws IOException {
    Init init = postgres("name=orders & slot.name=orders & plugin.name=wal2json");

    Configuration read = init.read(dir, Map.of(), Need.SOURCE);
    assertThat(read.source().orElseThrow().slot()).isEmpty();
    assertThat(read.name()).isEqualTo("orders-highwater");
    assertThat(init.unwrapped()).contains("The slot orders is not for pgoutput");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          tasks.max=1 => *.* =>
          schema.whitelist=a,b_.* => a.* b_*.* =>
          table.include.list=^a\\.t_[1-3]$,a.(.*),(b|c)\\.us?e => a.t_1 a.t_2 a.t_3 a.* b.ue b.use c.ue c.use =>
          table.include.list=a\\..+,\\Qb.t$1\\E => a.* b.t$1 =>
          table.include.list=a.* => a.* => write a*.*
          table.include.list=a.* & schema.include.list=a1,a2,b => a1.* a2.* =>
          table.include.list=.*\\.t & schema.include.list=a,b => a.t b.t =>
          table.include.list=(.*).t => *.t => Its plain dot
          table.include.list=a.t,a.t_\\d+ => a.t => a.t_\\d+ in table.include.list: Its tables are NOT
          table.include.list=a.t,a.t_.+ => a.t => NOT listed
          table.include.list=a.t,.*order.* => a.t => NOT listed
          schema.include.list=a,t\\d => a.* => NOT listed
          table.include.list=a.t,a.u,b.v & table.exclude.list=A.U & schema.exclude.list=b => a.t =>
          schema.include.list=a,b & table.blacklist=b.secret => a.* => # - b.*
          schema.exclude.list=pg_catalog => *.* =>
          schema.exclude.list=private => => # - '*.*'
          table.include.list=a.t,a.u & column.exclude.list=a.u.ssn_.* => a.t => # - a.u
          table.include.list=a.t,b..* & column.mask.with.3.chars=b\\.\\w+\\.pin => a.t => # - b.*
          table.include.list=a.t,b.u.* & column.exclude.list=B.USERS.pin => a.t => letter case
          table.include.list=a.t & column.blacklist=.*\\.pin => => # - a.t
          table.include.list=a.t & column.include.list=a.t.id => => column.include.list
          table.include.list=a.t,a.u & message.key.columns=a.u:k & column.exclude.list=a.u.k => a.t => part of its key
          transforms.x.type=org.apache.kafka.connect.transforms.MaskField$Value => => transforms.x.type
          message.key.columns=(.*).t:k => *.* => Set tables.<table>.key
          snapshot.mode=never => *.* => WILL be copied
          snapshot.mode=initial_only => *.* => snapshot.mode: The agent copies
          """)
  void listsWhatIsExactAndSaysTheRest(String settings, String tables, String said)
      throws IOException {
    Init init = postgres(settings);

    assertThat(init.status()).as(init.err()).isEqualTo(tables == null ? 1 : 0);
    if (tables == null) {
      assertThat(init.out()).doesNotContain("\n    - ");
    } else {
      assertThat(init.tables(dir, Map.of())).containsExactly(tables.split(" ", -1));
    }
    if (said == null) {
      assertThat(init.out()).doesNotContain(".list", "list:");
    } else {
      assertThat(init.unwrapped()).contains(said);
    }
  }

  @Test
  void neverCapturesATableOrAColumnThatDebeziumDidNot() throws IOException {
    List<String> schemas =
        List.of("a", "ab", "a.*", ".*", "(a|b)", "ab?", "[ab]", ".+", "b+", "a.+");
    List<String> dots = List.of(".", "\\.");
    Random random = new Random(7);
    int captured = 0;
    for (int round = 0; round < 150; round++) {
      Map<String, String> lists = new HashMap<>();
      for (String list :
          List.of(
              "schema.include",
              "schema.exclude",
              "table.include",
              "table.exclude",
              "column.exclude")) {
        StringBuilder regex = new StringBuilder(schemas.get(random.nextInt(schemas.size())));
        for (int part = "stc".indexOf(list.charAt(0)); part > 0; part--) {
          regex
              .append(dots.get(random.nextInt(2)))
              .append(schemas.get(random.nextInt(schemas.size())));
        }
        if (random.nextInt(list.endsWith("include") ? 2 : 4) == 0) {
          lists.put(list + ".list", regex.toString());
        }
      }
      Init init =
          postgres(
              lists.entrySet().stream().map(Object::toString).collect(Collectors.joining(" & ")));
      if (init.status() != 1) {
        captured +=
            assertNoWider(init.read(dir, Map.of(), Need.SOURCE).source().orElseThrow(), lists);
      }
    }
    assertThat(captured).isGreaterThan(200);
  }

  private static int assertNoWider(Source source, Map<String, String> lists) {
    List<String> names = List.of("a", "b", "ab", "bb", "c");
    int captured = 0;
    for (String schema : names) {
      for (String name : names) {
        TableName table = new TableName(schema, name);
        if (TablePattern.anyMatches(source.tables(), table)) {
          captured++;
          assertThat(passes(lists, "schema", schema) && passes(lists, "table", table.toString()))
              .as("%s under %s", table, lists)
              .isTrue();
          assertThat(names)
              .as("the columns of %s under %s", table, lists)
              .filteredOn(column -> !passes(lists, "column", table + "." + column))
              .isSubsetOf(TableRules.of(source.rules(), table).excluded());
        }
      }
    }
    return captured;
  }

  private static boolean passes(Map<String, String> lists, String kind, String name) {
    return Pattern.matches(lists.getOrDefault(kind + ".include.list", ".*"), name)
        && !Pattern.matches(lists.getOrDefault(kind + ".exclude.list", ""), name);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          {"database.password": hunter2} => not one valid JSON document, at line 1
          {} {"database.password": "hunter2"} => not one valid JSON document
          [] => connector.class is not set
          '' => connector.class is not set
          {"connector.class": "io.debezium.connector.oracle.OracleConnector"} => PostgreSQL, MySQL or MariaDB
          {"connector.class": "MySqlConnector"} => database.hostname is not set
          {"connector.class": "MySql", "database.hostname": "h", "database.port": 1.0} => database.port is not a port
          {"connector.class": "MySql", "database.hostname": "a b"} => source.url: The URL is not
          {"connector.class": "MySql", "database.hostname": "h", "table.whitelist": "*.t"} => not a regular expression
          {"connector.class": "MySql", "database.hostname": "h", "message.key.columns": "t"} => TABLE:COLUMN
          """)
  void refusesABadFileByItsCause(String text, String cause) throws IOException {
    Init init = init("connector.json", text);

    assertThat(init.status()).isEqualTo(2);
    assertThat(init.out()).isEmpty();
    assertThat(init.err()).contains(cause).doesNotContain("hunter2", "Exception", "draft.yaml");
  }

  @Test
  void aPublicationThatIsKeptByHandLeavesOnlyNamedTablesListed() throws IOException {
    String byHand = "plugin.name=pgoutput & publication.autocreate.mode=disabled";

    Init all = postgres(byHand);
    Init some = postgres(byHand + " & table.include.list=public.orders,audit.log_.*");

    assertThat(all.status()).isEqualTo(1);
    assertThat(all.out()).contains("pg_publication_tables");
    assertThat(some.tables(dir, Map.of())).containsExactly("public.orders");
  }

  private Init postgres(String settings) throws IOException {
    Map<String, String> config = new HashMap<>();
    config.put("connector.class", "io.debezium.connector.postgresql.PostgresConnector");
    config.put("database.hostname", "db.example");
    config.put("database.dbname", "shop");
    for (String setting : settings.split(" & ", -1)) {
      String[] pair = setting.split("=", 2);
      config.put(pair[0], pair[pair.length - 1]);
    }
    return init("connector.json", new ObjectMapper().writeValueAsString(config));
  }

  private Init init(String name, String text, String... target) throws IOException {
    String file = "--from-debezium=" + Files.writeString(dir.resolve(name), text);
    return target.length == 0 ? Init.with(file) : Init.with(file, target[0]);
  }
}
