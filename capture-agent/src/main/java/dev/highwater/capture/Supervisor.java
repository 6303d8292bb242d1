package dev.highwater.capture;

import dev.highwater.capture.spi.Outage;
import dev.highwater.capture.spi.Source;
import dev.highwater.capture.spi.SourceSession;
import dev.highwater.capture.spi.Status;
import dev.highwater.spi.Check.Finding;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts one run after another from the saved state. An outage ends a run as a crash would, so
 * there is one way to recover, and no slot or snapshot is held open while the broker is away.
 */
final class Supervisor {
  private static final Logger LOG = LoggerFactory.getLogger(Agent.class);
  private static final long FIRST_PAUSE_MILLIS = 100;
  private static final long LONGEST_PAUSE_MILLIS = 2_000;
  private static final long STEADY_MILLIS = 10_000;
  private static final long QUIET_MILLIS = 60_000;
  private static final int IDLE_STEPS_BEFORE_REST = 200;
  private static final long REST_MILLIS = 3;

  private final Settings settings;
  private final Source source;
  private final Queues queues;
  private final StateStore store;
  private final InstantSource clock = InstantSource.system();
  private final Stop stop = new Stop();
  private final Status status = new Status(LOG);
  private volatile @Nullable SourceSession session;
  private final AtomicLong captured = new AtomicLong();
  private volatile AgentState lastSaved = AgentState.NONE;
  private volatile Optional<String> holdUp = Optional.of("Capture is starting.");
  private boolean checkedBefore;
  private long reportedAt;
  private int tablesLogged = -1;

  Supervisor(Settings settings, Source source, Queues queues, StateStore store) {
    this.settings = settings;
    this.source = source;
    this.queues = new PatientQueues(queues, stop);
    this.store = store;
  }

  /** Returns after {@link #stop}. */
  void run() {
    try (store;
        queues) {
      long pause = 0;
      while (stop.pause(pause)) {
        long started = clock.millis();
        try {
          attempt();
        } catch (Outage outage) {
          if (!stop.isRequested()) {
            report(String.valueOf(outage.getMessage()));
          }
        }
        boolean wasSteady = pause == 0 || clock.millis() - started > STEADY_MILLIS;
        pause = wasSteady ? FIRST_PAUSE_MILLIS : Math.min(2 * pause, LONGEST_PAUSE_MILLIS);
      }
    }
  }

  /** One outage has many wordings behind the colon, so a new one is logged only once a minute. */
  private void report(String cause) {
    boolean sameSubject =
        holdUp.map(Supervisor::subject).filter(subject(cause)::equals).isPresent();
    if (!sameSubject || clock.millis() - reportedAt > QUIET_MILLIS) {
      status.trouble(cause + " Capture waits and tries again.");
      reportedAt = clock.millis();
    }
    holdUp = Optional.of(cause);
  }

  private static String subject(String cause) {
    return cause.split(": ", 2)[0];
  }

  void stop() {
    stop.request();
  }

  /** Returns why no run is under way. */
  Optional<String> holdUp() {
    return holdUp;
  }

  long captured() {
    return captured.get();
  }

  /** Asks the source on a connection of its own, so it works between runs. For any thread. */
  LogUse logUse() {
    OptionalLong saved = lastSaved.publishedPosition();
    return new Inspection(settings, source).ask(opened -> opened.inspector().logUse(saved));
  }

  /** Breaks off a call to the source that does not return. */
  void abort() {
    SourceSession open = session;
    if (open != null) {
      open.close();
    }
  }

  private void attempt() {
    List<Finding> findings = new ArrayList<>();
    AgentState saved = AgentState.NONE;
    try {
      saved = store.load();
      lastSaved = saved;
    } catch (CaptureRefusedException refusal) {
      findings.addAll(refusal.findings());
    }
    if (checkedBefore && findings.isEmpty()) {
      // Spares the source its checks for as long as the broker is away.
      queues.find(saved.queuesOf(queues.topic()));
    }
    try {
      SourceSession checked = connectAndCheck(findings);
      checkedBefore = true;
      stream(checked, Opening.next(settings, saved, checked, queues, store, clock));
    } finally {
      abort();
    }
  }

  private SourceSession connectAndCheck(List<Finding> findings) {
    try {
      SourceSession opened = source.connect(settings.name(), settings.rules());
      session = opened;
      opened.checks().forEach(check -> findings.addAll(check.run()));
      // Once it runs, one table's trouble holds only that table: stopping would fill the source's
      // disk.
      if (!checkedBefore) {
        opened.tableChecks().forEach(check -> findings.addAll(check.run()));
      }
      if (findings.isEmpty()) {
        return opened;
      }
    } catch (CaptureRefusedException refusal) {
      findings.addAll(refusal.findings());
    } catch (Outage outage) {
      if (findings.isEmpty()) {
        throw outage;
      }
    }
    throw new CaptureRefusedException(findings);
  }

  private void stream(SourceSession opened, Opening.Opened opening) {
    ExecutorService worker = Executors.newSingleThreadExecutor(this::backfillThread);
    try {
      Run run = Run.start(settings, opening, opened, queues, store, worker, clock);
      status.recovered("Capture is running again.");
      int tables = opening.tables().captured().size();
      if (tables != tablesLogged) {
        tablesLogged = tables;
        LOG.info("Capturing {} table(s) to the topic {}.", tables, queues.topic());
      }
      holdUp = Optional.empty();
      long capturedBefore = captured.get();
      int idleSteps = 0;
      while (stop.pause(idleSteps < IDLE_STEPS_BEFORE_REST ? 0 : REST_MILLIS)) {
        idleSteps = run.step() ? 0 : Math.min(idleSteps + 1, IDLE_STEPS_BEFORE_REST);
        captured.set(capturedBefore + run.captured());
        lastSaved = run.saved();
      }
      run.finish();
    } finally {
      worker.shutdownNow();
    }
  }

  private Thread backfillThread(Runnable work) {
    Thread thread = new Thread(work, "highwater-backfill-" + settings.name());
    thread.setDaemon(true);
    return thread;
  }
}
