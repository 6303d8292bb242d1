package dev.highwater.spi;

import dev.highwater.spi.Check.Finding;
import java.util.List;
import java.util.Objects;

/**
 * What one named check found. It holds no secret.
 *
 * @param note what else is worth knowing, or empty
 * @param findings empty unless it is a warning or a problem
 */
public record Verdict(String check, Level level, String note, List<Finding> findings) {
  /** How much it matters. */
  public enum Level {
    OK,
    /** The check cannot be made here, and the note says why. */
    SKIPPED,
    /** The pipeline runs, at a risk. */
    WARNING,
    /** The pipeline does not start, or stops. */
    PROBLEM
  }

  public Verdict {
    findings = List.copyOf(findings);
  }

  public static Verdict ok(String check, String note) {
    return new Verdict(check, Level.OK, note, List.of());
  }

  public static Verdict skipped(String check, String why) {
    return new Verdict(check, Level.SKIPPED, why, List.of());
  }

  /** Runs a check whose findings are problems. */
  public static Verdict required(String name, Check check) {
    return run(name, Level.PROBLEM, check);
  }

  /** Runs a check whose findings are warnings. If the check itself fails, that is a problem. */
  public static Verdict advised(String name, Check check) {
    return run(name, Level.WARNING, check);
  }

  public static Verdict failed(String check, RuntimeException failure) {
    return of(check, Level.PROBLEM, List.of(finding(failure)));
  }

  /** Has this level if there are findings, and is OK otherwise. */
  public static Verdict of(String check, Level level, List<Finding> findings) {
    return new Verdict(check, findings.isEmpty() ? Level.OK : level, "", findings);
  }

  /** Highwater's failures state their problem first, and any fix on the lines after it. */
  public static Finding finding(RuntimeException failure) {
    String[] parts =
        Objects.requireNonNullElse(failure.getMessage(), failure.toString()).split("\n", 2);
    return new Finding(parts[0], parts.length > 1 ? parts[1] : "");
  }

  private static Verdict run(String name, Level level, Check check) {
    try {
      return of(name, level, check.run());
    } catch (RuntimeException e) {
      return failed(name, e);
    }
  }
}
