package dev.highwater.redis;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import redis.clients.jedis.AbstractPipeline;
import redis.clients.jedis.Response;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.exceptions.JedisException;

/**
 * The application's own client. A pipeline neither follows a redirection nor learns of a failover,
 * so a command that fails in one is run again alone, which does both.
 */
record ClientLink(UnifiedJedis client) implements Link {
  ClientLink {
    // The return type of pipelined() changed, so no call of it links with both old and new.
    if (Stream.of(UnifiedJedis.class.getMethods())
        .noneMatch(
            method ->
                method.getName().equals("pipelined")
                    && method.getReturnType() == AbstractPipeline.class)) {
      throw new IllegalStateException(
          "RedisDedupe.of cannot use a client of Jedis 6, which Spring Boot 3.5 chooses."
              + " Use Jedis 8, in Boot by setting the build property jedis.version to 8.0.2."
              + " Or, for a single server, call RedisDedupe.at(url).");
    }
  }

  @Override
  public <T> List<T> send(List<? extends Command<T>> commands) {
    try {
      List<Response<T>> responses = pipelined(commands);
      List<T> replies = new ArrayList<>();
      for (int i = 0; i < commands.size(); i++) {
        Command<T> command = commands.get(i);
        replies.add(i < responses.size() ? reply(responses.get(i), command) : command.run(client));
      }
      return replies;
    } catch (JedisException e) {
      throw Failures.explain(toString(), null, e);
    }
  }

  private <T> List<Response<T>> pipelined(List<? extends Command<T>> commands) {
    try (AbstractPipeline pipeline = client.pipelined()) {
      return commands.stream().map(command -> command.queue(pipeline)).toList();
    } catch (RuntimeException repeatedAlone) {
      // Not only JedisException: a cluster's pipeline can trip over its own clean-up of a node.
      return List.of();
    }
  }

  private <T> T reply(Response<T> response, Command<T> command) {
    try {
      return response.get();
    } catch (JedisException | IllegalStateException refusedOrUnanswered) {
      return command.run(client);
    }
  }

  @Override
  public void close() {}

  /** A client does not tell its address. Its own errors name it. */
  @Override
  public String toString() {
    return "the address of the application's " + client.getClass().getSimpleName();
  }
}
