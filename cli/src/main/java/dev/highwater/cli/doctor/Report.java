package dev.highwater.cli.doctor;

import dev.highwater.cli.text.Words;
import dev.highwater.spi.Check.Finding;
import dev.highwater.spi.Verdict;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;

/** Prints verdicts as they come: a line for each check, and below it its findings and fixes. */
public final class Report {
  private static final String INDENT = " ".repeat(11);

  private final PrintWriter out;
  private int problems;
  private int warnings;

  public Report(PrintWriter out) {
    this.out = out;
  }

  /** Starts the part of the report on one server. */
  public void leg(String title, List<Verdict> verdicts) {
    out.println(title);
    verdicts.forEach(this::add);
  }

  public void add(Verdict verdict) {
    out.printf(
        "  %-8s %s%s%n",
        verdict.level().name().toLowerCase(Locale.ROOT),
        verdict.check(),
        verdict.note().isEmpty() ? "" : ": " + verdict.note());
    for (Finding finding : verdict.findings()) {
      finding.problem().lines().forEach(line -> out.println(INDENT + line));
      finding.fix().lines().forEach(line -> out.println(INDENT + "  " + line));
    }
    if (verdict.level() == Verdict.Level.PROBLEM) {
      problems += verdict.findings().size();
    } else {
      warnings += verdict.findings().size();
    }
    out.flush();
  }

  /** Prints the totals, and returns whether there was no problem. */
  public boolean finish() {
    out.printf("%n%s, %s.%n", Words.count(problems, "problem"), Words.count(warnings, "warning"));
    out.flush();
    return problems == 0;
  }
}
