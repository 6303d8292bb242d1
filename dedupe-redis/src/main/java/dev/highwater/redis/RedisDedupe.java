package dev.highwater.redis;

import dev.highwater.spi.Dedupe;
import dev.highwater.spi.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import redis.clients.jedis.UnifiedJedis;

/**
 * Keeps each row's last position in Redis, under keys that start with {@code highwater:}.
 *
 * <p>Checking a batch takes one round trip to each node, and so does marking it. A mark only rises,
 * whoever else writes it: by position, and at one position by offset. Every mark expires. Instances
 * are immutable, and show no password in any text.
 */
public final class RedisDedupe implements Dedupe {
  private static final Duration DEFAULT_EXPIRY = Duration.ofHours(24);
  private static final Duration MIN_EXPIRY = Duration.ofMillis(1);
  private static final Duration MAX_EXPIRY = Duration.ofDays(36_500);

  private final Supplier<Link> links;
  private final String address;
  private final Duration expiry;

  private RedisDedupe(Supplier<Link> links, String address, Duration expiry) {
    this.links = links;
    this.address = address;
    this.expiry = expiry;
  }

  /**
   * Uses one server, at {@code redis://[[user]:password@]host[:port][/database]}, and gives up on
   * it after a second of silence. With {@code rediss://} its certificate must name the host and be
   * trusted by the JVM's trust store.
   *
   * @throws IllegalArgumentException if the URL has another form
   */
  public static RedisDedupe at(String url) {
    RedisUrl server = RedisUrl.parse(url);
    return new RedisDedupe(() -> new ServerLink(server), server.toString(), DEFAULT_EXPIRY);
  }

  /**
   * Uses a pooled, Sentinel or Cluster client with its own timeouts, and never closes it.
   *
   * @throws IllegalStateException with Jedis 6, where only {@link #at} works
   */
  public static RedisDedupe of(UnifiedJedis client) {
    ClientLink link = new ClientLink(Objects.requireNonNull(client, "client"));
    return new RedisDedupe(() -> link, link.toString(), DEFAULT_EXPIRY);
  }

  /** Returns a copy whose marks last this long after they were written. The default is 24 hours. */
  public RedisDedupe expireAfter(Duration expiry) {
    if (expiry.compareTo(MIN_EXPIRY) < 0 || expiry.compareTo(MAX_EXPIRY) > 0) {
      throw new IllegalArgumentException(
          "Marks in Redis cannot expire after %s. Choose from 1 millisecond to 100 years."
              .formatted(expiry));
    }
    return new RedisDedupe(links, address, expiry);
  }

  @Override
  public Session open(String consumer) {
    return new RedisSession(links.get(), consumer, expiry);
  }

  @Override
  public List<Verdict> diagnose() {
    try (Link link = links.get()) {
      return new RedisDiagnosis(link).verdicts();
    }
  }

  @Override
  public String toString() {
    return "Redis at " + address;
  }
}
