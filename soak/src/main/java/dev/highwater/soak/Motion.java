package dev.highwater.soak;

import java.util.Collections;
import java.util.List;

/** Tells from the target whether the pipeline moves. */
final class Motion {
  private final Rig rig;
  private final Workload workload;

  Motion(Rig rig, Workload workload) {
    this.rig = rig;
    this.workload = workload;
  }

  static long lastHandled(Rig rig) {
    return Long.parseLong(rig.target.query("SELECT coalesce(max(n), 0) FROM handled").get(0));
  }

  /** Returns once the mirror has changed, and each of these consumers has handled a change. */
  void await(List<Part> consumers) throws InterruptedException {
    String mirror = "SELECT sum(stamp) FROM " + Table.HOT.qualified();
    List<String> before = rig.target.query(mirror);
    String workers = "SELECT DISTINCT process FROM handled WHERE n > " + lastHandled(rig);
    List<String> names = consumers.stream().map(Part::toString).toList();
    Waiting.until(
        "the mirror and the handler of each of " + consumers + " to move",
        () ->
            isAlive()
                && rig.target.query(workers).containsAll(names)
                && !rig.target.query(mirror).equals(before));
  }

  /** Returns once every queue has moved. */
  void awaitAllQueues() throws InterruptedException {
    String offsets = "SELECT stage, queue, next_offset FROM highwater.checkpoints";
    List<String> before = rig.target.query(offsets);
    Waiting.until(
        "a paused consumer's queues to be taken over",
        () -> isAlive() && Collections.disjoint(before, rig.target.query(offsets)));
  }

  /** Throws if there is no use in waiting on. */
  private boolean isAlive() {
    rig.workers().forEach(Worker::requireAlive);
    workload.requireAlive();
    return true;
  }
}
