package dev.highwater.benchmarks;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;

/** Findings as Markdown. */
final class Table {
  private static final String HEAD =
      """
      | Measure | Workload | Size | Highwater | Beside | Ratio | Target | Verdict |
      |---|---|--:|--:|---|--:|---|---|
      """;

  private Table() {}

  static String of(List<Finding> findings, String build) {
    return findings.stream().map(each -> line(each, build)).collect(joining("", HEAD, ""));
  }

  private static String line(Finding finding, String build) {
    List<String> doubts = finding.doubts(build);
    return String.format(
        Locale.ROOT,
        "| %s | %s | %,d | %s | %s | %s | %s | %s%s |\n",
        finding.goal().title(),
        finding.figure().of().workload(),
        finding.figure().of().size(),
        finding.figure().text(),
        finding.beside(),
        finding.ratioText(),
        finding.target(),
        finding.isMet().map(met -> met ? "met" : "not met").orElse("open"),
        doubts.isEmpty() ? "" : " (" + String.join(", ", doubts) + ")");
  }
}
