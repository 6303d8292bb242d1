package dev.highwater.test;

import dev.highwater.runtime.internal.Plan;
import dev.highwater.runtime.internal.binding.HandlerSpec;
import dev.highwater.spi.Dedupe;
import dev.highwater.spi.Sink;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Stands between a pipeline and its handlers and stores, and strikes once a handler has run. */
final class Mishaps {
  private final Set<Fault> armed = EnumSet.noneOf(Fault.class);
  private boolean handlerRan;
  private boolean crashed;
  private long calls;
  private @Nullable Throwable failure;

  Plan around(Plan plan) {
    Sink sink = plan.sink();
    Dedupe dedupe = plan.dedupe();
    List<HandlerSpec> handlers = plan.handlers().stream().map(this::watched).toList();
    Commits commits = new Commits(this::hasCrashed, () -> strikes(Fault.LOST_COMMIT_REPLY));
    return sink == null
        ? plan.with(null, dedupe == null ? null : commits.of(Dedupe.class, dedupe), handlers)
        : plan.with(commits.of(Sink.class, sink), dedupe, handlers);
  }

  private HandlerSpec watched(HandlerSpec handler) {
    return handler.withBody(
        (argument, transaction) -> {
          handlerRan = true;
          calls++;
          try {
            handler.body().call(argument, transaction);
          } catch (Exception | Error e) {
            failure = e;
            throw e;
          }
        });
  }

  /** Each of these strikes at most once. */
  void arm(Set<Fault> faults) {
    armed.clear();
    armed.addAll(faults);
    handlerRan = false;
  }

  boolean strikes(Fault fault) {
    return handlerRan && armed.remove(fault);
  }

  /** Whether the process is dead by now. It stays so until it is revived. */
  boolean hasCrashed() {
    crashed |= strikes(Fault.CRASH);
    return crashed;
  }

  void revive() {
    crashed = false;
    handlerRan = false;
  }

  /** Returns how often handlers have been called. */
  long calls() {
    return calls;
  }

  /** Returns what a handler last threw, once. */
  @Nullable Throwable takeFailure() {
    Throwable taken = failure;
    failure = null;
    return taken;
  }
}
