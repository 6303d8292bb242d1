package dev.highwater.bigquery.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.api.client.json.gson.GsonFactory;
import com.google.api.services.bigquery.model.Dataset;
import com.google.api.services.bigquery.model.ErrorProto;
import com.google.api.services.bigquery.model.Job;
import com.google.api.services.bigquery.model.JobStatistics;
import com.google.api.services.bigquery.model.JobStatistics2;
import com.google.api.services.bigquery.model.JobStatus;
import com.google.api.services.bigquery.model.QueryRequest;
import com.google.api.services.bigquery.model.QueryResponse;
import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableCell;
import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.api.services.bigquery.model.TableRow;
import com.google.api.services.bigquery.model.TableSchema;
import com.google.api.services.bigquery.model.TestIamPermissionsRequest;
import com.google.common.base.Throwables;
import com.google.gson.Gson;
import com.google.gson.JsonParser;
import com.google.zetasql.LocalService;
import com.google.zetasql.Parser;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/** Datasets, tables, queries and jobs. */
record RestApi(Datasets datasets) implements HttpHandler {
  private static final Pattern PATH =
      Pattern.compile(
          ".*/projects/" + LocalBigQuery.PROJECT + "/(\\w+)(?:/([^/]+)(/tables)?(?:/([^/]+))?)?");
  private static final Pattern NO_EXPIRY =
      Pattern.compile(
          "ALTER (?:TABLE|VIEW) `.*\\.(\\w+)` SET OPTIONS \\((expiration_timestamp|partition_expiration_days) = NULL\\)");
  private static final long LEAST_BILLED = 10L << 20;

  @Override
  public void handle(HttpExchange exchange) throws IOException {
    int code = 200;
    String reply;
    try {
      reply = route(exchange);
    } catch (RuntimeException e) {
      Refusal refusal =
          e instanceof Refusal known
              ? known
              : new Refusal(400, "invalid", Throwables.getStackTraceAsString(e));
      code = refusal.code;
      reply =
          json(
              Map.of(
                  "error",
                  Map.of(
                      "code",
                      code,
                      "message",
                      refusal.getMessage(),
                      "errors",
                      List.of(error(refusal)))));
    }
    byte[] bytes = reply.getBytes(UTF_8);
    exchange.getResponseHeaders().add("Content-Type", "application/json; charset=UTF-8");
    exchange.sendResponseHeaders(code, bytes.length);
    exchange.getResponseBody().write(bytes);
    exchange.close();
  }

  private String route(HttpExchange exchange) throws IOException {
    String method =
        Objects.requireNonNullElse(
            exchange.getRequestHeaders().getFirst("X-HTTP-Method-Override"),
            exchange.getRequestMethod());
    Matcher path = PATH.matcher(exchange.getRequestURI().getPath());
    Refusal.unless(path.matches(), "Not served: " + exchange.getRequestURI());
    String name = path.group(2);
    if (path.group(1).equals("queries")) {
      QueryRequest query = body(exchange, QueryRequest.class);
      Datasets.Space space = datasets.namedIn(query.getQuery());
      return serve(space, "query " + query.getQuery(), () -> query(space, query));
    }
    if (path.group(1).equals("jobs")) {
      return name == null ? start(body(exchange, Job.class)) : follow(name);
    }
    if (name == null) {
      Dataset dataset = body(exchange, Dataset.class);
      Datasets.Space space = datasets.space(dataset.getDatasetReference().getDatasetId());
      return serve(
          space,
          "create dataset",
          () -> {
            Refusal.ifPresent(space.dataset, "the dataset");
            space.dataset = dataset.getLocation() == null ? dataset.setLocation("US") : dataset;
            return dataset;
          });
    }
    Datasets.Space space = datasets.space(name);
    if (path.group(3) == null) {
      return serve(space, "get dataset", () -> Refusal.found(space.dataset, name));
    }
    String table = path.group(4);
    if (table != null && table.endsWith(":testIamPermissions")) {
      space.table(table.substring(0, table.indexOf(':')));
      List<String> held =
          body(exchange, TestIamPermissionsRequest.class).getPermissions().stream()
              .filter(
                  asked ->
                      space.conditions.withheld == null
                          || !asked.startsWith(space.conditions.withheld))
              .toList();
      return serve(
          space, "test permissions", () -> held.isEmpty() ? Map.of() : Map.of("permissions", held));
    }
    Table sent =
        method.equals("POST") || method.equals("PATCH") ? body(exchange, Table.class) : null;
    return serve(
        space,
        method + " table " + (sent == null ? table : sent.getTableReference().getTableId()),
        () ->
            switch (method) {
              case "POST" -> space.create(sent);
              case "PATCH" -> space.patch(table, sent);
              case "DELETE" -> Refusal.found(space.tables.remove(table), table).table;
              default ->
                  table != null
                      ? space.table(table).table
                      : Map.of(
                          "tables", space.tables.values().stream().map(RestApi::listed).toList());
            });
  }

  private static Map<String, Object> listed(Datasets.Stored stored) {
    return Map.of(
        "tableReference", stored.table.getTableReference(), "type", stored.table.getType());
  }

  private static QueryResponse query(Datasets.Space space, QueryRequest query) {
    Refusal.unless(Boolean.FALSE.equals(query.getUseLegacySql()), "Legacy SQL is not served.");
    Engine engine =
        new Engine(space, Objects.requireNonNullElse(query.getQueryParameters(), List.of()));
    List<TableFieldSchema> fields = new ArrayList<>();
    List<TableRow> rows = new ArrayList<>();
    Matcher alter = NO_EXPIRY.matcher(query.getQuery());
    if (alter.matches()) {
      Parser.parseStatement(query.getQuery(), Engine.LANGUAGE);
      Table table = space.table(alter.group(1)).table;
      Refusal.unless(
          query.getQuery().startsWith("ALTER " + table.getType()),
          alter.group(1) + " is a " + table.getType());
      if (alter.group(2).equals("expiration_timestamp")) {
        table.setExpirationTime(null);
      } else {
        table.getTimePartitioning().setExpirationMs(null);
      }
    } else {
      LocalService.EvaluateQueryResponse result = engine.select(query.getQuery());
      result
          .getPrepared()
          .getColumnsList()
          .forEach(column -> fields.add(Cells.resultField(column.getName(), column.getType())));
      for (LocalService.TableData.Row row : result.getContent().getTableData().getRowList()) {
        rows.add(
            new TableRow()
                .setF(
                    row.getCellList().stream()
                        .map(cell -> new TableCell().setV(Cells.result(cell)))
                        .toList()));
      }
    }
    return new QueryResponse()
        .setJobComplete(true)
        .setSchema(new TableSchema().setFields(fields))
        .setRows(rows)
        .setTotalRows(BigInteger.valueOf(rows.size()));
  }

  private String start(Job job) {
    String sql = job.getConfiguration().getQuery().getQuery();
    String id = job.getJobReference().getJobId();
    Datasets.Space space = datasets.namedIn(sql);
    return serve(
        space,
        "job " + sql,
        () -> {
          Refusal.unless(id.matches("[\\w-]{1,1024}"), "Invalid job ID " + id);
          Refusal.unless(
              space.dataset.getLocation().equals(job.getJobReference().getLocation()),
              "The dataset is in another location.");
          Datasets.checkLabels(job.getConfiguration().getLabels());
          Refusal.ifPresent(space.jobs.putIfAbsent(id, job), id);
          return job.setStatus(new JobStatus().setState("RUNNING"))
              .setStatistics(
                  new JobStatistics().setCreationTime(0L).setQuery(new JobStatistics2()));
        });
  }

  /** A job does its work when it is first asked for while jobs are not held. */
  private String follow(String id) {
    Datasets.Space space =
        Refusal.found(
            datasets.spaces().values().stream()
                .filter(each -> each.jobs.containsKey(id))
                .findFirst()
                .orElse(null),
            id);
    return serve(
        space,
        "follow " + id,
        () -> {
          Job job = space.jobs.get(id);
          if (!space.conditions.jobsHeld && job.getStatus().getState().equals("RUNNING")) {
            String sql = job.getConfiguration().getQuery().getQuery();
            try {
              space.conditions.serve(
                  "run " + sql,
                  () -> {
                    new Dml(space, sql).run();
                    return job.getStatistics().getQuery().setTotalBytesBilled(LEAST_BILLED);
                  });
            } catch (Refusal e) {
              job.getStatus().setErrorResult(error(e)).setErrors(List.of(error(e)));
            }
            job.getStatus().setState("DONE");
          }
          return job;
        });
  }

  private static ErrorProto error(Refusal refusal) {
    return new ErrorProto().setReason(refusal.reason).setMessage(refusal.getMessage());
  }

  private static String serve(Datasets.Space space, String request, Supplier<Object> work) {
    return space.conditions.serve(request, () -> json(work.get()));
  }

  private static <T> T body(HttpExchange exchange, Class<T> type) throws IOException {
    boolean zipped = "gzip".equals(exchange.getRequestHeaders().getFirst("Content-Encoding"));
    byte[] bytes =
        (zipped ? new GZIPInputStream(exchange.getRequestBody()) : exchange.getRequestBody())
            .readAllBytes();
    // BigQuery gives back no member that was sent as null, and Gson leaves those out.
    String json = new Gson().toJson(JsonParser.parseString(new String(bytes, UTF_8)));
    return GsonFactory.getDefaultInstance().fromString(json, type);
  }

  private static String json(Object reply) {
    try {
      return GsonFactory.getDefaultInstance().toString(reply);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
