package dev.highwater.cli.init;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.highwater.TablePattern;
import dev.highwater.cli.init.Connector.Entry;
import java.net.URLEncoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Makes a draft that captures no more than a connector did, and accounts for every setting. */
final class Translation {
  private static final String ANY_SECRET = "secret";

  private final Connector connector;
  private final boolean mySql;
  private final Map<String, String> placeholders = new LinkedHashMap<>();

  Translation(Connector connector) {
    this.connector = connector;
    String type = connector.require("connector.class").value();
    if (!type.matches("(?i)(.*\\.)?(Debezium)?(Postgres|MySql|MariaDb)(Connector)?")) {
      throw connector.refusal(
          "connector.class is not Debezium's source connector for PostgreSQL, MySQL or MariaDB. Highwater captures only those.");
    }
    this.mySql = !type.matches("(?i).*Postgres(Connector)?");
  }

  Draft draft() {
    Draft draft = new Draft(name(), endpoint());
    connector
        .take(
            "sink.rocketmq.producer.name.srv.addr",
            "database.history.name.srv.addr",
            "schema.history.internal.rocketmq.name.srv.addr")
        .filter(address -> !address.value().contains("${"))
        .ifPresent(address -> draft.nameServer(address.value()));
    if (!mySql) {
      slot(draft);
    }
    new TableFilters(connector, draft).carryOver();
    ColumnFilters columns = new ColumnFilters(connector, draft);
    columns.carryOver();
    connector.take("snapshot.mode").ifPresent(mode -> snapshotMode(mode, draft));
    for (Expression item :
        Expression.take(connector, "snapshot\\.select\\.statement\\.overrides")) {
      columns.listed(item).forEach(table -> draft.tables.rulesOf(table).backfilled = false);
      draft.omissions.add(
          item + ": A backfill would copy all its rows, so it has backfill: never.");
    }
    draft.omissions.addAll(Omissions.of(connector.untaken()));
    draft.placeholders.putAll(placeholders);
    return draft;
  }

  /** The name gives the topic and a new slot theirs, so it must not be one of Debezium's. */
  private String name() {
    String name =
        connector
            .take("name", "topic.prefix", "database.server.name")
            .map(Entry::value)
            .filter(value -> !value.contains("${"))
            .orElse("highwater");
    // MySQL's schema changes go to the topic that is named by the prefix alone.
    String inUse =
        "connect\\.topicname|.*\\.replacement"
            + (mySql ? "|topic\\.prefix|database\\.server\\.name" : "");
    boolean clashes =
        connector.find(inUse).stream().anyMatch(entry -> safe(entry.value()).equals(safe(name)))
            || (!mySql && !usesPgOutput() && safe(name).equals(slotName()));
    return clashes ? name + "-highwater" : name;
  }

  private static String safe(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("\\W", "_");
  }

  private Endpoint endpoint() {
    String host =
        written(
            connector.require("database.hostname"),
            "host",
            text -> text.matches("[^\\[]*:.*:.*") ? "[" + text + "]" : text);
    String port =
        connector
            .take("database.port")
            .map(entry -> written(entry, "1", this::port))
            .orElse(mySql ? "3306" : "5432");
    String database =
        mySql ? "" : written(connector.require("database.dbname"), "any", Translation::inUrl);
    Endpoint endpoint =
        new Endpoint(
            "source",
            "jdbc:%s://%s:%s/%s"
                .formatted(
                    mySql ? "mysql" : "postgresql", host, port, database.replace("/", "%2F")));
    connector
        .take("database.user")
        .ifPresent(user -> endpoint.user(written(user, "any", Yaml::literal)));
    connector.take("database.password").ifPresent(unused -> endpoint.password(ANY_SECRET));
    if (mySql) {
      mySqlTls(endpoint);
    } else {
      for (Entry entry : connector.takeAll("(database|driver)\\.ssl[a-zA-Z]*")) {
        parameter(endpoint, entry.key().split("\\.", -1)[1], entry, Translation::inUrl);
      }
    }
    return endpoint;
  }

  private String port(String text) {
    if (!text.matches("\\d{1,5}")) {
      throw connector.refusal("database.port is not a port. Write it in digits, such as 5432.");
    }
    return text;
  }

  private void mySqlTls(Endpoint endpoint) {
    connector
        .take("database.ssl.mode")
        .ifPresent(
            mode ->
                parameter(endpoint, "sslMode", mode, text -> inUrl(Endpoint.mySqlTlsMode(text))));
    for (String store : List.of("truststore", "keystore")) {
      String name = (store.equals("keystore") ? "client" : "trust") + "CertificateKeyStore";
      connector
          .take("database.ssl." + store)
          .ifPresent(
              file ->
                  endpoint.parameter(
                      name + "Url", "file:" + written(file, "any", Translation::inUrl)));
      connector
          .take("database.ssl." + store + ".password")
          .ifPresent(unused -> endpoint.parameter(name + "Password", ANY_SECRET));
    }
    for (Entry entry :
        connector.takeAll(
            "(database|driver)\\.(allowPublicKeyRetrieval|serverRSAPublicKeyFile|useSSL|requireSSL|verifyServerCertificate)")) {
      parameter(endpoint, entry.key().split("\\.", -1)[1], entry, Translation::inUrl);
    }
  }

  private void parameter(Endpoint to, String name, Entry entry, UnaryOperator<String> spelling) {
    to.parameter(name, name.contains("password") ? ANY_SECRET : written(entry, "any", spelling));
  }

  /** Returns the value, or a variable if the connector too gets it from elsewhere. */
  private String written(Entry entry, String example, UnaryOperator<String> spelling) {
    if (!entry.value().contains("${")) {
      return spelling.apply(entry.value());
    }
    String variable =
        entry.value().matches("\\$\\{(env:)?[A-Za-z_]\\w*}")
            ? entry.value().replaceAll("\\$\\{(env:)?|}", "")
            : "SOURCE_"
                + safe(entry.key().replaceFirst("^database\\.", "")).toUpperCase(Locale.ROOT);
    placeholders.put(variable, example);
    return "${" + variable + "}";
  }

  private static String inUrl(String text) {
    return URLEncoder.encode(text, UTF_8).replace("%2F", "/").replace("+", "%20");
  }

  private boolean usesPgOutput() {
    return connector.find("plugin\\.name").stream()
        .anyMatch(plugin -> plugin.value().equalsIgnoreCase("pgoutput"));
  }

  private String slotName() {
    return connector.find("slot\\.name").stream().map(Entry::value).findFirst().orElse("debezium");
  }

  private void slot(Draft draft) {
    connector.take("plugin.name");
    Optional<Entry> slot = connector.take("slot.name");
    Optional<String> publication =
        connector.take("publication.name").map(entry -> written(entry, "any", Yaml::literal));
    if (usesPgOutput()) {
      draft.sourceLines.addAll(
          Draft.comment(
              "  ",
              "Debezium's own: the agent waits until Debezium has stopped, and goes on from there."
                  + " Remove both lines to run beside it."));
      draft.sourceLines.add(
          "  slot: "
              + Yaml.scalar(
                  slot.map(entry -> written(entry, "any", Yaml::literal)).orElse("debezium")));
      publication = publication.or(() -> Optional.of("dbz_publication"));
    } else {
      draft.omissions.add(
          "slot.name, plugin.name: The slot "
              + (slotName().contains("${") ? "" : slotName() + " ")
              + "is not for pgoutput, so the agent makes one of its own. Drop the old one after the move.");
    }
    publication.ifPresent(name -> draft.sourceLines.add("  publication: " + Yaml.scalar(name)));
  }

  private static void snapshotMode(Entry mode, Draft draft) {
    switch (mode.value().toLowerCase(Locale.ROOT)) {
      case "initial", "when_needed", "exported" -> {}
      case "never", "no_data", "schema_only" -> {
        for (TablePattern pattern : draft.tables.all()) {
          if (pattern.isExact()) {
            draft.tables.rulesOf(pattern.written()).backfilled = false;
          } else {
            draft.omissions.add(
                "%s: The tables that %s matches WILL be copied, since backfill: never is set by a table's name."
                    .formatted(mode.name(), pattern));
          }
        }
      }
      default ->
          draft.omissions.add(
              mode.name()
                  + ": The agent copies each table at its first start, and then streams its changes.");
    }
  }
}
