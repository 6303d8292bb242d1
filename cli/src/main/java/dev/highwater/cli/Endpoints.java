package dev.highwater.cli;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.highwater.capture.Agent;
import dev.highwater.cli.config.Configuration;
import dev.highwater.runtime.Highwater;
import dev.highwater.runtime.Pipeline;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves {@code /metrics}, {@code /livez} and {@code /readyz} for the parts that are started
 * through it. With no {@code http} section it serves and measures nothing.
 */
final class Endpoints implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Endpoints.class);
  private static final String TEXT = "text/plain; charset=utf-8";
  private static final String PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8";
  private static final int THREADS = 8;

  private record Answer(int status, String type, String body) {}

  private final Optional<PrometheusMeterRegistry> registry;
  private final Deque<Runnable> closers = new ArrayDeque<>();
  private final List<Supplier<Optional<String>>> holdUps = new CopyOnWriteArrayList<>();
  private volatile boolean started;

  private Endpoints(Optional<PrometheusMeterRegistry> registry) {
    this.registry = registry;
  }

  static Endpoints open(Configuration configuration) {
    Optional<InetSocketAddress> address = configuration.http();
    Endpoints endpoints =
        new Endpoints(address.map(any -> new PrometheusMeterRegistry(PrometheusConfig.DEFAULT)));
    address.ifPresent(endpoints::listen);
    return endpoints;
  }

  @SuppressWarnings("AddressSelection") // A server binds one address.
  private void listen(InetSocketAddress address) {
    String host = address.getHostString();
    String place = (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
    // Or clients that never finish a request would hold every thread, and fail the liveness check.
    System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "5");
    HttpServer server;
    try {
      server = HttpServer.create(new InetSocketAddress(host, address.getPort()), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Cannot serve HTTP on %s: %s. Check http.host, and give each process on a machine its own http.port, as with port: ${HTTP_PORT}."
              .formatted(place, e.getMessage()),
          e);
    }
    registry.ifPresent(new JvmMemoryMetrics()::bindTo);
    registry.ifPresent(new UptimeMetrics()::bindTo);
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
    closers.push(threads::shutdownNow);
    closers.push(() -> server.stop(0));
    LOG.info("Serving /metrics, /livez and /readyz on http://{}.", place);
  }

  Pipeline start(Highwater builder) {
    registry.ifPresent(builder::meters);
    Pipeline pipeline = builder.start();
    holdUps.add(() -> holdUp(pipeline.status().state()));
    return pipeline;
  }

  Agent watch(Agent agent) {
    registry.ifPresent(agent::meters);
    holdUps.add(() -> agent.holdUp().map(cause -> "The agent is not publishing."));
    return agent;
  }

  /** Says that no further part follows. Until then the process is not ready. */
  void started() {
    started = true;
  }

  /**
   * Anyone who reaches the port may ask, so the causes, which name servers and rows, stay in the
   * log.
   */
  private static Optional<String> holdUp(Pipeline.State state) {
    return state == Pipeline.State.RUNNING
        ? Optional.empty()
        : Optional.of("The sink is " + state.name().toLowerCase(Locale.ROOT) + ".");
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      String method = exchange.getRequestMethod();
      boolean head = method.equals("HEAD");
      Answer answer =
          head || method.equals("GET")
              ? answer(String.valueOf(exchange.getRequestURI().getPath()))
              : new Answer(405, TEXT, "Use GET.\n");
      byte[] body = answer.body().getBytes(StandardCharsets.UTF_8);
      exchange.getResponseHeaders().set("Content-Type", answer.type());
      exchange.getResponseHeaders().set("Allow", "GET, HEAD");
      exchange.sendResponseHeaders(answer.status(), head ? -1 : body.length);
      if (!head) {
        exchange.getResponseBody().write(body);
      }
    }
  }

  private Answer answer(String path) {
    return switch (path) {
      case "/metrics" -> new Answer(200, PROMETHEUS, registry.orElseThrow().scrape());
      // A part that ends takes the process with it, and a restart mends no server's outage.
      case "/livez" ->
          verdict(
              ManagementFactory.getThreadMXBean().findDeadlockedThreads() == null
                  ? List.of()
                  : List.of("Threads of this process are deadlocked."));
      case "/readyz" ->
          verdict(
              started
                  ? holdUps.stream().flatMap(part -> part.get().stream()).toList()
                  : List.of("Highwater is starting."));
      default -> new Answer(404, TEXT, "There are /metrics, /livez and /readyz.\n");
    };
  }

  private static Answer verdict(List<String> faults) {
    return faults.isEmpty()
        ? new Answer(200, TEXT, "ok\n")
        : new Answer(503, TEXT, String.join("\n", faults) + "\n");
  }

  @Override
  public void close() {
    closers.forEach(Runnable::run);
  }
}
