package dev.highwater.bigquery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import com.google.cloud.bigquery.Field;
import com.google.cloud.bigquery.FieldValue;
import com.google.cloud.bigquery.FieldValueList;
import com.google.cloud.bigquery.QueryJobConfiguration;
import com.google.cloud.bigquery.StandardSQLTypeName;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import dev.highwater.Key;
import dev.highwater.Position;
import dev.highwater.spi.Checkpoint;
import dev.highwater.spi.Dedupe.RowId;
import dev.highwater.spi.Delivery;
import dev.highwater.spi.Ledger;
import dev.highwater.spi.ParkedChange;
import dev.highwater.spi.SinkTransaction;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** A session reads ledger rows that an earlier build wrote. See stored-formats/README.md. */
class StoredLedgerIT extends SinkFixture {
  private static final Path SAMPLE = Path.of("../stored-formats/0.1/bookkeeping/bigquery.jsonl");
  private static final Gson JSON = new GsonBuilder().disableHtmlEscaping().create();
  private static final Checkpoint CHECKPOINT = new Checkpoint("mirror", "broker-a:0", 42, "a b");
  private static final RowId ROW = new RowId("1 shop.orders", new Key(List.of("id"), List.of("7")));
  private static final Position POSITION = new Position(1, 600, 2);

  private final ParkedChange parked =
      new ParkedChange(
          "one",
          "broker-a:0",
          new Delivery(41, "the message".getBytes(UTF_8)),
          orders.name(),
          POSITION,
          new ParkedChange.Line("billing", "7"),
          "It was refused.");

  @Test
  void readsTheRows() throws Exception {
    if (Boolean.getBoolean("record")) {
      record();
    }
    open(sink).close();
    try (Appenders appenders = new Appenders(server.appends())) {
      for (String line : Files.readAllLines(SAMPLE)) {
        Map<?, ?> stored = JSON.fromJson(line, Map.class);
        String table = (String) stored.get("table");
        Map<?, ?> row = (Map<?, ?>) stored.get("row");
        WireFormat format =
            new WireFormat(
                fieldsOf(table).stream()
                    .filter(field -> row.containsKey(field.getName()))
                    .toList());
        Object[] values =
            format.fields().stream().map(field -> value(field, row.get(field.getName()))).toArray();
        appenders.to(id(table), format).append(List.of(format.encode(values)));
      }
    }

    try (Session session = (Session) sink.open("stored");
        SinkTransaction transaction = session.begin()) {
      Ledger ledger = transaction.ledger();
      assertThat(ledger.checkpoints()).containsExactly(CHECKPOINT);
      assertThat(ledger.notes("")).containsOnly(entry("kept", "yes"));
      assertThat(ledger.handled("broker-a:0", List.of(ROW))).containsOnly(entry(ROW, POSITION));
      assertThat(ledger.parked(null)).singleElement().usingRecursiveComparison().isEqualTo(parked);
    }
  }

  private void record() throws Exception {
    try (Session session = (Session) sink.open("stored")) {
      commit(session, transaction -> transaction.ledger().note("removed", "soon"));
      commit(
          session,
          transaction -> {
            Ledger ledger = transaction.ledger();
            ledger.save(CHECKPOINT);
            ledger.note("kept", "yes");
            ledger.note("removed", null);
            ledger.markHandled("broker-a:0", Map.of(ROW, POSITION));
            ledger.park(List.of(parked));
          });
    }
    List<String> lines = new ArrayList<>();
    for (String table : List.of("highwater_ledger", "highwater_messages")) {
      String name = "`" + dataset.getProject() + "." + dataset.getDataset() + "." + table + "`";
      List<String> columns =
          fieldsOf(table).stream()
              .map(Field::getName)
              .filter(each -> !each.equals("_hw_arrived"))
              .toList();
      for (FieldValueList row : query("SELECT " + String.join(", ", columns) + " FROM " + name)) {
        Map<String, Object> cells = new LinkedHashMap<>();
        columns.forEach(column -> cells.put(column, text(row.get(column))));
        lines.add(JSON.toJson(new TreeMap<>(Map.of("table", table, "row", cells))));
      }
      query("DELETE FROM " + name + " AS e WHERE TRUE");
    }
    Files.write(SAMPLE, lines);
  }

  private Iterable<FieldValueList> query(String sql) throws InterruptedException {
    return server.rest().query(QueryJobConfiguration.of(sql)).iterateAll();
  }

  private List<Field> fieldsOf(String table) {
    return server.rest().getTable(id(table)).getDefinition().getSchema().getFields();
  }

  private static Object text(FieldValue cell) {
    return cell.getAttribute() == FieldValue.Attribute.REPEATED
        ? cell.getRepeatedValue().stream().map(FieldValue::getStringValue).toList()
        : cell.getStringValue();
  }

  private static Object value(Field field, Object text) {
    StandardSQLTypeName type = field.getType().getStandardType();
    return switch (type) {
      case INT64 -> Long.valueOf((String) text);
      case BYTES -> Base64.getDecoder().decode((String) text);
      default -> text;
    };
  }
}
