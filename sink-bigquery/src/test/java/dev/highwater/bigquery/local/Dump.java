package dev.highwater.bigquery.local;

import com.google.api.client.json.gson.GsonFactory;
import com.google.api.services.bigquery.model.Dataset;
import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.protobuf.util.JsonFormat;
import com.google.zetasql.ZetaSQLValue.ValueProto;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * A dataset as JSON Lines: its description and its clock, and then each table as the REST API
 * describes it, followed by its rows. A row leaves out its NULLs. Jobs are not kept.
 */
public final class Dump {
  private static final GsonFactory API = GsonFactory.getDefaultInstance();

  private final Datasets.Space space;

  Dump(Datasets.Space space) {
    this.space = space;
  }

  public void write(Path file) throws IOException {
    List<String> lines = new ArrayList<>();
    lines.add("{\"dataset\":" + API.toString(space.dataset) + "}");
    lines.add("{\"clock\":\"" + space.conditions.now() + "\"}");
    for (Datasets.Stored stored : space.tables.values()) {
      lines.add("{\"table\":" + API.toString(stored.table) + "}");
      for (List<ValueProto> cells : stored.rows) {
        JsonObject row = new JsonObject();
        for (int i = 0; i < cells.size(); i++) {
          if (!cells.get(i).equals(Cells.NULL)) {
            row.add(
                stored.fields().get(i).getName(),
                JsonParser.parseString(JsonFormat.printer().print(cells.get(i))));
          }
        }
        lines.add("{\"row\":" + row + "}");
      }
    }
    Files.write(file, lines);
  }

  /** Replaces all that the dataset holds. */
  public void restore(Path file) throws IOException {
    space.tables.clear();
    space.jobs.clear();
    Datasets.Stored stored = null;
    for (String line : Files.readAllLines(file)) {
      JsonObject entry = JsonParser.parseString(line).getAsJsonObject();
      if (entry.has("dataset")) {
        space.dataset = API.fromString(entry.get("dataset").toString(), Dataset.class);
      } else if (entry.has("clock")) {
        space.conditions.setClock(Instant.parse(entry.get("clock").getAsString()));
      } else if (entry.has("table")) {
        stored = new Datasets.Stored(API.fromString(entry.get("table").toString(), Table.class));
        space.tables.put(stored.table.getTableReference().getTableId(), stored);
      } else {
        stored.rows.add(cells(stored.fields(), entry.getAsJsonObject("row")));
      }
    }
  }

  private static List<ValueProto> cells(List<TableFieldSchema> fields, JsonObject row)
      throws IOException {
    List<ValueProto> cells = new ArrayList<>();
    for (TableFieldSchema field : fields) {
      ValueProto.Builder cell = ValueProto.newBuilder();
      JsonElement value = row.get(field.getName());
      if (value != null) {
        JsonFormat.parser().merge(value.toString(), cell);
      }
      cells.add(cell.build());
    }
    return cells;
  }
}
