package dev.highwater.bigquery.local;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** What a test sets and sees of one dataset: its clock, its faults, and the requests that came. */
public final class Conditions {
  private record Fault(String request, boolean afterEffect, Refusal refusal) {}

  private final List<Fault> faults = new ArrayList<>();
  private final List<String> requests = new ArrayList<>();
  private Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
  volatile boolean jobsHeld;
  volatile String rejectedText;
  volatile String withheld;

  /** Each reading is a millisecond later. */
  public synchronized Instant now() {
    now = now.plusMillis(1);
    return now;
  }

  synchronized void setClock(Instant time) {
    now = time;
  }

  public synchronized void pass(Duration time) {
    now = now.plus(time);
  }

  /** Refuses the next request whose description holds this text. */
  public synchronized void refuse(String request, int code, String reason) {
    faults.add(new Fault(request, false, new Refusal(code, reason, "Injected " + reason)));
  }

  /** Carries out the next such request, and then reports a failure. */
  public synchronized void loseReply(String request) {
    faults.add(
        new Fault(request, true, new Refusal(503, "backendError", "Injected loss of a reply")));
  }

  /** Has a test of permissions leave out those that start with this text. */
  public void withhold(String permissions) {
    withheld = permissions;
  }

  /** While this is set, jobs stay running. */
  public void holdJobs(boolean held) {
    jobsHeld = held;
  }

  /** Rejects each appended row that has this value in a STRING column. */
  public void rejectRowsWith(String text) {
    rejectedText = text;
  }

  /**
   * Returns the requests that hold this text, such as {@code append TABLE} or {@code job MERGE}.
   */
  public synchronized List<String> requests(String text) {
    return requests.stream().filter(request -> request.contains(text)).toList();
  }

  synchronized <T> T serve(String request, Supplier<T> work) {
    Fault fault =
        faults.stream().filter(each -> request.contains(each.request())).findFirst().orElse(null);
    faults.remove(fault);
    if (fault != null && !fault.afterEffect()) {
      throw fault.refusal();
    }
    T result = work.get();
    requests.add(request);
    if (fault != null) {
      throw fault.refusal();
    }
    return result;
  }
}
