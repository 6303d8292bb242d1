package dev.highwater.cli;

import dev.highwater.runtime.RemoteAgent;
import dev.highwater.spi.SinkException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Draws the backfill that is under way on a terminal's last line. Anywhere else it does nothing.
 */
final class BackfillBar implements AutoCloseable {
  private static final int CELLS = 24;
  private static final int LONGEST_NAME = 28;

  /** Erases the line, and leaves the cursor at its start. */
  private static final String ERASE = "\r\033[K";

  private final ScheduledExecutorService painter = Executors.newSingleThreadScheduledExecutor();
  private final @Nullable RemoteAgent agent;
  private boolean drawn;

  private BackfillBar(@Nullable RemoteAgent agent) {
    this.agent = agent;
  }

  static BackfillBar onTerminal(Supplier<RemoteAgent> agents) {
    if (!picocli.CommandLine.Help.Ansi.AUTO.enabled()) {
      return new BackfillBar(null);
    }
    RemoteAgent agent = agents.get();
    return new BackfillBar(agent).painting(agent::backfills);
  }

  /** Draws any other reading of tables in the same way. */
  static BackfillBar following(Supplier<List<RemoteAgent.Backfill>> progress) {
    BackfillBar bar = new BackfillBar(null);
    return picocli.CommandLine.Help.Ansi.AUTO.enabled() ? bar.painting(progress) : bar;
  }

  private BackfillBar painting(Supplier<List<RemoteAgent.Backfill>> progress) {
    var unused = painter.scheduleWithFixedDelay(() -> paint(progress), 1, 1, TimeUnit.SECONDS);
    return this;
  }

  private void paint(Supplier<List<RemoteAgent.Backfill>> progress) {
    try {
      draw(line(progress.get()));
    } catch (SinkException e) {
      // The pipeline's own log says when the broker is away.
      draw("");
    }
  }

  /** The cursor stays at the line's start, so that a line of the log overwrites the bar. */
  private synchronized void draw(String line) {
    if (drawn || (!line.isEmpty() && !painter.isShutdown())) {
      System.err.print(ERASE + line + "\r");
      System.err.flush();
      drawn = !line.isEmpty();
    }
  }

  static String line(List<RemoteAgent.Backfill> backfills) {
    RemoteAgent.Backfill open =
        backfills.stream().max(Comparator.comparing(RemoteAgent.Backfill::rows)).orElse(null);
    if (open == null) {
      return "";
    }
    String name = open.table().toString().replaceAll("\\p{Cc}", "?");
    String bar = "";
    if (open.estimate() > 0) {
      int percent = (int) Math.min(99, 100.0 * open.rows() / open.estimate());
      int full = percent * CELLS / 100;
      bar = " [" + "#".repeat(full) + "-".repeat(CELLS - full) + "] " + percent + "%";
    }
    return String.format(
        Locale.ROOT,
        "%." + LONGEST_NAME + "s%s %,d rows%s",
        name,
        bar,
        open.rows(),
        backfills.size() > 1 ? " +" + (backfills.size() - 1) : "");
  }

  @Override
  public void close() {
    painter.shutdownNow();
    draw("");
    if (agent != null) {
      agent.close();
    }
  }
}
