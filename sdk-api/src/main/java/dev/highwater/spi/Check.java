package dev.highwater.spi;

import java.util.List;

/** One precondition. Running it changes nothing. */
public interface Check {
  /** Returns what stands in the way; nothing if all is well. */
  List<Finding> run();

  /** A check, and what a report calls it. */
  record Named(String name, Check check) implements Check {
    @Override
    public List<Finding> run() {
      return check.run();
    }
  }

  /** A problem that names the thing and the cause, and what to do about it. */
  record Finding(String problem, String fix) {
    @Override
    public String toString() {
      return problem + "\n" + fix;
    }
  }
}
