package dev.highwater.cli.demo;

import static dev.highwater.cli.demo.Narrator.number;

import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import dev.highwater.servers.LocalRedis;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Sets up real servers, plays the story on them, and removes them however it ends. */
public final class Demo {
  private static final String CONFIGURATION =
      """
      name: shop
      source:
        url: %s
        user: postgres
        tables: [public.customers, public.products, public.order*]
      rocketmq:
        name-server: %s
      target:
        url: %s
        user: postgres
      """;

  private final Class<?> main;
  private final Narrator narrator;
  private volatile boolean cancelled;

  /** Runs {@code capture} and {@code sink} through {@code main}, and narrates to {@code out}. */
  public Demo(Class<?> main, PrintStream out) {
    this.main = main;
    this.narrator = new Narrator(out);
  }

  /** Makes {@link #run} clean up and return soon. Any thread may call it. */
  public void cancel() {
    cancelled = true;
  }

  /**
   * Returns true only if the story ran to its end and the target equals the source.
   *
   * @param keep whether to leave everything running after that, until {@link #cancel}
   */
  public boolean run(boolean keep) throws IOException {
    narrator.paragraph(
        "Highwater mirrors a busy shop through RocketMQ while its sink is killed and its messages\n"
            + "are replayed. Everything runs in a temporary folder and takes about half a minute.");
    boolean equal;
    try (Stage stage = new Stage(main)) {
      equal = setUp(stage).play(keep);
    } catch (RuntimeException e) {
      // Ctrl-C also reaches the servers, so anything may fail after it.
      if (cancelled) {
        narrator.paragraph("Stopped early. The servers and their files are removed.");
        return false;
      }
      throw e instanceof CompletionException && e.getCause() instanceof RuntimeException cause
          ? cause
          : e;
    }
    narrator.paragraph(
        "Done in %s s. The servers and their files are removed.".formatted(narrator.seconds())
            + (equal ? "\nTo mirror your own database, see docs/configuration.md." : ""));
    return equal;
  }

  private Story setUp(Stage stage) throws IOException {
    narrator.step("Start two PostgreSQL servers, RocketMQ and Redis");
    Executor threads = work -> new Thread(work, "demo-start").start();
    CompletableFuture<LocalBroker> broker =
        CompletableFuture.supplyAsync(stage::startBroker, threads);
    CompletableFuture<LocalPostgres> from =
        CompletableFuture.supplyAsync(() -> stage.startPostgres("source"), threads);
    CompletableFuture<LocalPostgres> to =
        CompletableFuture.supplyAsync(() -> stage.startPostgres("target"), threads);
    // Even if one fails, the others must be known to the stage before it closes.
    CompletableFuture.allOf(broker, from, to).join();

    LocalDatabase source = from.join().createDatabase("shop");
    LocalDatabase target = to.join().createDatabase("replica");
    Shop.create(source);
    String yaml = CONFIGURATION.formatted(source.url(), broker.join().nameServer(), target.url());
    LocalRedis redis = startRedis(stage);
    if (redis != null) {
      yaml += "redis:\n  url: " + redis.url() + "\n";
    }
    Files.writeString(stage.configuration(), yaml);
    narrator.say(
        "The shop has %s rows, and the target is empty. This is all of shop.yaml:"
            .formatted(number(Shop.rows(source))));
    yaml.lines().forEach(line -> narrator.say("  | " + line));
    return new Story(stage, narrator, source, target, redis, () -> cancelled);
  }

  /** The bundled Redis does not run on every system, and a mirror needs none. */
  private @Nullable LocalRedis startRedis(Stage stage) {
    try {
      return stage.startRedis();
    } catch (IllegalStateException | UncheckedIOException e) {
      narrator.say("The demo goes on without Redis. " + e.getMessage());
      return null;
    }
  }
}
