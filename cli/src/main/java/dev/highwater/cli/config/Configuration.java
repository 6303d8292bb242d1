package dev.highwater.cli.config;

import dev.highwater.capture.Capture;
import dev.highwater.redis.RedisDedupe;
import dev.highwater.runtime.Highwater;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * A checked configuration file. It prints without its secrets.
 *
 * @param source present exactly if the command needs it
 * @param broker present if the file has the section
 * @param target present exactly if the command needs it
 * @param http where to serve metrics, not yet resolved; present only for a command that serves them
 */
public record Configuration(
    String name,
    Optional<Source> source,
    Optional<Broker> broker,
    Optional<Target> target,
    Optional<RedisDedupe> redis,
    Optional<InetSocketAddress> http,
    Producer producer,
    Path stateDir) {

  /**
   * Checks the whole file. A source or target that is not needed may be incomplete or absent, and
   * its environment variables unset.
   *
   * @throws ConfigurationException with every problem found
   */
  public static Configuration read(Path file, Map<String, String> environment, Set<Need> needs) {
    Problems problems = new Problems(file);
    Section root =
        Section.of(
            new Setting("", 1, YamlFile.parse(file), true, new Variables(environment), problems),
            "name",
            "source",
            "rocketmq",
            "target",
            "tables",
            "state-dir",
            "redis",
            "producer",
            "http");
    Path folder = Objects.requireNonNull(file.toAbsolutePath().getParent());
    boolean captures = needs.contains(Need.SOURCE);
    boolean applies = needs.contains(Need.TARGET);

    Optional<String> name =
        root.require("name", "Name the pipeline, as in name: shop.").text(Configuration::checkName);
    Optional<RedisDedupe> redis = redis(root.get("redis").neededIf(applies));
    Section from = Source.open(section(root, "source", captures, "url and tables"));
    Section to = Target.open(section(root, "target", applies, "url"));
    TableSelection tables =
        new TableSelection(from, to, root.get("tables").neededIf(captures || applies));
    Optional<Source> source = Source.read(from, tables);
    Optional<Target> target = Target.read(to, tables);
    if (source.isPresent()
        && target.isPresent()
        && target.get().database().filter(source.get().database()::isSameAs).isPresent()) {
      tables
          .loop(target.get().database().flatMap(Database::mySqlName))
          .ifPresent(table -> to.get("url").report(loopMessage(table.toString())));
    }
    Setting rocketmq = section(root, "rocketmq", needs.contains(Need.ROCKETMQ), "name-server");
    Section brokerKeys = Broker.open(rocketmq.neededIf(true));
    Optional<Broker> broker = Broker.read(brokerKeys, folder, captures, applies);
    Producer producer =
        Producer.read(
            brokerKeys.get("topics").neededIf(applies),
            root.get("producer").neededIf(applies),
            tables);
    Path stateDir = stateDir(root.get("state-dir").neededIf(captures || !rocketmq.isSet()), folder);
    Optional<InetSocketAddress> http = http(root.get("http").neededIf(needs.contains(Need.HTTP)));

    problems.throwIfAny();
    return new Configuration(
        name.orElseThrow(),
        captures ? source : Optional.empty(),
        broker,
        applies ? target : Optional.empty(),
        redis,
        needs.contains(Need.HTTP) ? http : Optional.empty(),
        producer,
        stateDir);
  }

  private static Setting section(Section root, String key, boolean needed, String contents) {
    return needed
        ? root.require(key, "This command needs the section, with " + contents + ".")
        : root.get(key).neededIf(false);
  }

  private static Optional<RedisDedupe> redis(Setting setting) {
    Section section = Section.of(setting, "url", "expire-after");
    Optional<Duration> expiry =
        section
            .get("expire-after")
            .text(text -> RedisDedupe.at("redis://127.0.0.1").expireAfter(Times.length(text)))
            .map(Times::length);
    return section
        .require("url", "Write it like redis://127.0.0.1:6379.")
        .as(RedisDedupe::at)
        .map(redis -> expiry.map(redis::expireAfter).orElse(redis));
  }

  private static Optional<InetSocketAddress> http(Setting setting) {
    Section section = Section.of(setting, "port", "host");
    String host = section.get("host").text().orElse("127.0.0.1");
    return section
        .require("port", "Name one, as in port: 9400.")
        .number(Configuration::checkPort)
        .map(port -> InetSocketAddress.createUnresolved(host, port));
  }

  private static void checkPort(int port) {
    if (port < 1 || port > 65_535) {
      throw new IllegalArgumentException("Choose a port from 1 to 65535.");
    }
  }

  private static void checkName(String name) {
    Capture.named(name);
    Highwater.pipeline(name);
  }

  private static Path stateDir(Setting setting, Path folder) {
    Path dir = setting.as(folder::resolve).orElse(folder.resolve("state"));
    if (setting.needed() && Files.exists(dir) && !Files.isDirectory(dir)) {
      setting.report(dir + " is a file. Name a folder.");
    }
    return dir;
  }

  private static String loopMessage(String table) {
    return "This is the source's own database, so "
        + table
        + " would be written into what is captured. Use another database, or list each table by"
        + " name and give it a tables.<table>.target that source.tables does not match.";
  }
}
