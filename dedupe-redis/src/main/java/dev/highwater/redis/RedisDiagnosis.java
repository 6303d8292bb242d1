package dev.highwater.redis;

import dev.highwater.spi.Check.Finding;
import dev.highwater.spi.SinkException;
import dev.highwater.spi.Verdict;
import java.util.List;
import java.util.regex.Pattern;
import redis.clients.jedis.AbstractPipeline;
import redis.clients.jedis.Response;
import redis.clients.jedis.UnifiedJedis;

/** Checks that Redis would keep marks and notes. It makes no key. */
record RedisDiagnosis(Link link) {
  private static final String CONNECTION = "connection";
  private static final String EVICTION = "eviction";

  /** With XX, SET changes only a key that exists. It is refused whenever a real one would be. */
  private static final String WRITE_NOTHING =
      """
      redis.call('MGET', KEYS[1])
      redis.call('SET', KEYS[1], '', 'XX')
      redis.call('HDEL', KEYS[1], '')
      return 0
      """;

  /** A script on a key that belongs to no consumer. */
  private record Script(String text) implements Command<Object> {
    @Override
    public Response<Object> queue(AbstractPipeline pipeline) {
      return pipeline.eval(text, List.of(unusedKey()), List.of());
    }

    @Override
    public Object run(UnifiedJedis client) {
      return client.eval(text, List.of(unusedKey()), List.of());
    }
  }

  private static String unusedKey() {
    return new RedisKeys("").notes();
  }

  List<Verdict> verdicts() {
    Verdict connection = attempt(CONNECTION, new ReadNotes(unusedKey()));
    return connection.level() == Verdict.Level.OK
        ? List.of(connection, attempt("writes", new Script(WRITE_NOTHING)), eviction())
        : List.of(connection);
  }

  private Verdict attempt(String check, Command<?> command) {
    try {
      send(command);
      return Verdict.ok(check, "");
    } catch (SinkException e) {
      boolean unreachable = check.equals(CONNECTION) && e.kind() == SinkException.Kind.PASSING;
      Finding finding =
          unreachable
              ? new Finding(
                  String.valueOf(e.getMessage()),
                  "Check the URL, and that the server runs and can be reached from here.")
              : Verdict.finding(e);
      return Verdict.of(check, Verdict.Level.PROBLEM, List.of(finding));
    }
  }

  private <T> T send(Command<T> command) {
    return link.send(List.of(command)).get(0);
  }

  private Verdict eviction() {
    String memory;
    try {
      memory = String.valueOf(send(new Script("return redis.call('INFO', 'memory')")));
    } catch (SinkException hidden) {
      return Verdict.skipped(
          EVICTION, "This user may not run INFO. See that maxmemory-policy is volatile-ttl.");
    }
    String policy = field(memory, "maxmemory_policy");
    if (field(memory, "maxmemory").equals("0") || policy.startsWith("volatile-")) {
      return Verdict.ok(EVICTION, "");
    }
    return Verdict.advised(
        EVICTION,
        () ->
            List.of(
                new Finding(
                    "Redis's maxmemory-policy is %s, so once it is full it %s."
                        .formatted(
                            policy,
                            policy.startsWith("allkeys-")
                                ? "can evict the progress of a pipeline that has no database"
                                : "refuses new marks"),
                    "Run this, and put it in redis.conf too:\nCONFIG SET maxmemory-policy volatile-ttl")));
  }

  private static String field(String info, String name) {
    return Pattern.compile("(?m)^" + name + ":(\\S+)")
        .matcher(info)
        .results()
        .map(found -> found.group(1))
        .findFirst()
        .orElse("unknown");
  }
}
