package dev.highwater.runtime.internal;

import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;

/** Watches the handlers' calls for ones that do not return. */
final class Hangs {
  /** A handler's call, from its start until this is closed. */
  final class Watch implements AutoCloseable {
    private final Thread thread = Thread.currentThread();
    private final long startMillis = plan.clock().millis();
    private final String handler;
    private final Supplier<String> subject;
    private volatile boolean reported;

    private Watch(String handler, Supplier<String> subject) {
      this.handler = handler;
      this.subject = subject;
    }

    private boolean hangs() {
      return plan.clock().millis() - startMillis > plan.hangAfter().toMillis();
    }

    private String describe() {
      return "The handler "
          + handler
          + " has not returned from "
          + subject.get()
          + " since "
          + Instant.ofEpochMilli(startMillis)
          + ", and its queue waits.";
    }

    @Override
    public void close() {
      calls.remove(thread);
      if (reported) {
        log.info("The handler {} has returned.", handler);
      }
    }
  }

  private final Plan plan;
  private final Logger log;
  private final Map<Thread, Watch> calls = new ConcurrentHashMap<>();

  Hangs(Plan plan, Logger log) {
    this.plan = plan;
    this.log = log;
  }

  Watch watch(String handler, Supplier<String> subject) {
    Watch watch = new Watch(handler, subject);
    calls.put(watch.thread, watch);
    return watch;
  }

  void report() {
    for (Watch call : calls.values()) {
      if (!call.reported && call.hangs()) {
        call.reported = true;
        Throwable where = new Throwable("where the handler is");
        where.setStackTrace(call.thread.getStackTrace());
        log.error(call.describe(), where);
      }
    }
  }

  boolean isIdle() {
    return calls.isEmpty();
  }

  /** Describes each call that hangs. */
  Stream<String> now() {
    return calls.values().stream().filter(Watch::hangs).map(Watch::describe);
  }
}
