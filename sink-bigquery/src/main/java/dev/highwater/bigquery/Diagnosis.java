package dev.highwater.bigquery;

import com.google.cloud.bigquery.Table;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.spi.Check.Finding;
import dev.highwater.spi.SinkException;
import dev.highwater.spi.Verdict;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Checks a dataset for one consumer. It creates nothing, and its one query reads no bytes. */
record Diagnosis(Warehouse warehouse, Options options, String consumer) {
  private static final String DATASET = "dataset";
  private static final String PERMISSIONS = "permissions";
  private static final List<String> NEEDED =
      List.of("bigquery.tables.getData", "bigquery.tables.updateData", "bigquery.tables.update");

  static List<Verdict> run(Options options, String consumer, List<TableSchema> tables) {
    try (Clients clients = Clients.of(options)) {
      List<Verdict> verdicts = new ArrayList<>();
      Warehouse.existing(clients.jobs(), options.dataset, options.location)
          .ifPresentOrElse(
              warehouse ->
                  verdicts.addAll(new Diagnosis(warehouse, options, consumer).verdicts(tables)),
              () -> {
                verdicts.add(Verdict.ok(DATASET, "The first start creates it."));
                verdicts.add(untestable());
              });
      verdicts.add(
          tables.isEmpty()
              ? Verdict.skipped("columns", "The source's tables are not known.")
              : Verdict.required("columns and names", () -> clashes(options, tables)));
      return List.copyOf(verdicts);
    } catch (SinkException e) {
      return List.of(Verdict.failed(DATASET, e));
    }
  }

  private static Verdict untestable() {
    return Verdict.skipped(
        PERMISSIONS,
        "BigQuery tests them on tables, and there are none yet. " + Failures.ROLES.strip());
  }

  private List<Verdict> verdicts(List<TableSchema> tables) {
    Table ledger = warehouse.find(LedgerTable.NAME);
    Verdict names =
        Verdict.required(
            "tables",
            () -> {
              List<Finding> findings = new ArrayList<>();
              if (ledger != null) {
                collect(findings, () -> warehouse.requireFormat(ledger));
              }
              for (TableSchema table : tables) {
                collect(
                    findings,
                    new MirrorTable(warehouse, options, consumer, table.name())::requireNames);
              }
              return findings;
            });
    return List.of(
        Verdict.ok(DATASET, ""),
        ledger == null ? untestable() : Verdict.required(PERMISSIONS, this::permissions),
        names);
  }

  private List<Finding> permissions() {
    List<String> lacking = warehouse.lacking(LedgerTable.NAME, NEEDED);
    if (!lacking.isEmpty()) {
      return List.of(
          new Finding(
              "The account lacks " + String.join(", ", lacking) + " in the dataset.",
              Failures.ROLES.strip()));
    }
    warehouse
        .jobs()
        .query("SELECT 1 AS one FROM " + warehouse.quoted(LedgerTable.NAME) + " LIMIT 0", Map.of());
    return List.of();
  }

  private static List<Finding> clashes(Options options, List<TableSchema> tables) {
    List<Finding> findings = new ArrayList<>();
    Map<String, TableName> views = new HashMap<>();
    for (TableSchema table : tables) {
      collect(findings, () -> new Layout().plus(table, options));
      String view = options.viewOf(table.name());
      TableName rival = views.putIfAbsent(view, table.name());
      if (rival != null) {
        findings.add(
            new Finding(
                "%s and %s would both be %s in BigQuery.".formatted(rival, table.name(), view),
                "Choose another name with tables.\"" + table.name() + "\".target."));
      }
    }
    return findings;
  }

  private static void collect(List<Finding> findings, Runnable requirement) {
    try {
      requirement.run();
    } catch (SinkException e) {
      if (e.kind() == SinkException.Kind.PASSING) {
        throw e;
      }
      findings.add(Verdict.finding(e));
    }
  }
}
