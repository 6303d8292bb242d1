package dev.highwater.soak;

import static java.util.Objects.requireNonNull;

import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import dev.highwater.servers.LocalRedis;
import dev.highwater.servers.RedisOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * The servers and processes of one run. Agent and consumers reach each server through a proxy, and
 * the soak itself goes there directly. Each process ends with this JVM at the latest.
 */
final class Rig implements AutoCloseable {
  static final String NAME = "soak";

  /** Where a local broker listens, counted from its name server's port. */
  private static final int BROKER_PORT_OFFSET = 3;

  final Source source;
  final LocalDatabase target;

  private final Path dir;
  private final LocalBroker broker;
  private final LocalRedis redis;
  private final Proxy nameServer;
  private final Map<Part, Victim> victims = new EnumMap<>(Part.class);
  private final Map<Part, Proxy> proxies = new EnumMap<>(Part.class);
  private final List<Worker> workers = new ArrayList<>();

  Rig(Path dir, Source source) throws IOException {
    this.dir = dir;
    this.source = source;
    add(Part.SOURCE, source.victim(), source.port());

    LocalPostgres postgres = LocalPostgres.start(dir.resolve("target"));
    add(Part.TARGET, PostgresShop.victim(postgres, dir.resolve("target")), postgres.port());
    target = postgres.createDatabase("target");
    target.execute(ConsumerProcess.SCHEMA);

    broker = LocalBroker.start(dir.resolve("broker"));
    Victim brokerProcess = new Victim(broker::pid, broker::kill, broker::restart);
    add(Part.BROKER, brokerProcess, broker.port() + BROKER_PORT_OFFSET);
    nameServer = Proxy.toNameServer(broker.port(), proxy(Part.BROKER));

    // Marks that outlive a kill can do harm, which an empty Redis cannot.
    redis = LocalRedis.start(dir.resolve("redis"), RedisOptions.DEFAULTS.with("appendonly", "yes"));
    add(Part.REDIS, new Victim(this::redisPid, redis::kill, redis::restart), redis.port());
  }

  private void add(Part server, Victim victim, int port) throws IOException {
    victims.put(server, victim);
    proxies.put(server, Proxy.to(port));
  }

  private long redisPid() {
    String info = redis.command("INFO", "server");
    return Long.parseLong(info.replaceFirst("(?s).*process_id:(\\d+).*", "$1"));
  }

  void startPipeline() {
    String names = nameServer.redirect(broker.nameServer());
    String sourceUrl = proxy(Part.SOURCE).redirect(source.database().url());
    String targetUrl = proxy(Part.TARGET).redirect(target.url());
    String redisUrl = proxy(Part.REDIS).redirect(redis.url());
    start(Part.AGENT, AgentProcess.class, names, sourceUrl, dir.resolve("state").toString());
    for (Part consumer : Part.CONSUMERS) {
      start(consumer, ConsumerProcess.class, consumer.toString(), names, targetUrl, redisUrl);
    }
  }

  private void start(Part part, Class<?> main, String... arguments) {
    Worker worker = new Worker(part, main, List.of(arguments), dir);
    workers.add(worker);
    victims.put(part, worker.victim());
  }

  List<Worker> workers() {
    return List.copyOf(workers);
  }

  Victim victim(Part part) {
    return requireNonNull(victims.get(part));
  }

  Proxy proxy(Part server) {
    return requireNonNull(proxies.get(server));
  }

  String nameServer() {
    return broker.nameServer();
  }

  @Override
  public void close() throws IOException {
    // In the order of the parts, so that no server's end gets into a worker's log.
    victims.values().forEach(victim -> victim.kill().run());
    nameServer.close();
    for (Proxy proxy : proxies.values()) {
      proxy.close();
    }
  }
}
