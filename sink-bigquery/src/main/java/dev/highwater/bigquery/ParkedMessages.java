package dev.highwater.bigquery;

import static java.util.stream.Collectors.toSet;

import com.google.cloud.bigquery.Field;
import com.google.cloud.bigquery.FieldValueList;
import com.google.cloud.bigquery.QueryParameterValue;
import com.google.cloud.bigquery.StandardSQLTypeName;
import com.google.cloud.bigquery.ViewDefinition;
import com.google.protobuf.ByteString;
import dev.highwater.spi.SinkException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The bytes of parked messages, in parts that fit a request. The runtime reads them every few
 * seconds, so a copy is kept in a temporary folder: that takes neither a billed query nor much
 * memory.
 */
final class ParkedMessages implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ParkedMessages.class);
  private static final String NAME = "highwater_messages";
  private static final int PART_BYTES = 4_000_000;
  private static final WireFormat FORMAT =
      new WireFormat(
          List.of(
              StoredType.TEXT.field("consumer"),
              StoredType.TEXT.field("id"),
              Field.of("size", StandardSQLTypeName.INT64),
              Field.of("start", StandardSQLTypeName.INT64),
              StoredType.BYTES.field("body")));

  private final Warehouse warehouse;
  private final Appender appender;
  private final String consumer;
  private @Nullable Path folder;

  ParkedMessages(Warehouse warehouse, Appenders appenders, String consumer) {
    this.warehouse = warehouse;
    this.consumer = consumer;
    warehouse.bookkeeping(NAME, FORMAT, "id");
    warehouse.bookkeeping(
        "highwater_parked",
        ViewDefinition.of(ParkedEntry.view(warehouse.quoted(LedgerTable.NAME))));
    this.appender = appenders.to(warehouse.id(NAME), FORMAT);
  }

  void store(Map<String, byte[]> bodies) {
    List<ByteString> parts = new ArrayList<>();
    bodies.forEach(
        (id, body) -> {
          for (int start = 0; start == 0 || start < body.length; start += PART_BYTES) {
            byte[] part =
                Arrays.copyOfRange(body, start, Math.min(body.length, start + PART_BYTES));
            parts.add(FORMAT.encode(consumer, id, (long) body.length, (long) start, part));
          }
        });
    appender.append(parts);
    bodies.forEach(this::keep);
  }

  /** Returns the message of each entry, by id. */
  Map<String, byte[]> read(List<ParkedEntry> entries) {
    Map<String, byte[]> bodies = new HashMap<>();
    Map<String, Integer> missing = new HashMap<>();
    for (ParkedEntry entry : entries) {
      kept(entry.id())
          .filter(body -> body.length == entry.size())
          .ifPresentOrElse(
              body -> bodies.put(entry.id(), body), () -> missing.put(entry.id(), entry.size()));
    }
    if (!missing.isEmpty()) {
      Map<String, byte[]> fetched = fetch(missing);
      fetched.forEach(this::keep);
      bodies.putAll(fetched);
    }
    return bodies;
  }

  /** A change that was sent twice can have two messages, which differ in their headers. */
  private Map<String, byte[]> fetch(Map<String, Integer> sizes) {
    String sql =
        """
        SELECT id, size, body FROM %s WHERE consumer = @consumer AND id IN UNNEST(@ids)
        QUALIFY ROW_NUMBER() OVER (PARTITION BY id, size, start ORDER BY _hw_arrived DESC) = 1
        ORDER BY start"""
            .formatted(warehouse.quoted(NAME));
    Map<String, ByteString> joined = new HashMap<>();
    for (FieldValueList part :
        warehouse
            .jobs()
            .query(
                sql,
                Map.of(
                    "consumer",
                    QueryParameterValue.string(consumer),
                    "ids",
                    Jobs.texts(sizes.keySet())))) {
      String id = part.get(0).getStringValue();
      if (part.get(1).getLongValue() == sizes.getOrDefault(id, -1)) {
        joined.merge(id, ByteString.copyFrom(part.get(2).getBytesValue()), ByteString::concat);
      }
    }
    Map<String, byte[]> bodies = new HashMap<>();
    sizes.forEach(
        (id, size) -> {
          ByteString body = joined.get(id);
          if (body == null || body.size() != size) {
            throw SinkException.blocking(
                NAME
                    + " lacks the message of the parked change "
                    + id
                    + ". Restore it, or delete that name's rows from "
                    + LedgerTable.NAME
                    + ", restart, and backfill the table.");
          }
          bodies.put(id, body.toByteArray());
        });
    return bodies;
  }

  /** Removes the messages of which the ledger no longer knows. */
  void compact(String occasion) {
    warehouse
        .jobs()
        .runOnce(
            occasion,
            """
        DELETE FROM %s AS m WHERE m._hw_arrived < TIMESTAMP_SUB(CURRENT_TIMESTAMP(), INTERVAL 1 DAY)
          AND NOT EXISTS (SELECT 1 FROM %s AS e WHERE e.consumer = m.consumer AND e.name = m.id)"""
                .formatted(warehouse.quoted(NAME), warehouse.quoted(LedgerTable.NAME)));
  }

  private synchronized void keep(String id, byte[] body) {
    try {
      if (folder == null) {
        folder = Files.createTempDirectory("highwater-parked");
      }
      Files.write(folder.resolve(Names.digest(id)), body);
    } catch (IOException e) {
      folder = folder != null && Files.isDirectory(folder) ? folder : null;
      LOG.warn(
          "A parked message cannot be kept under java.io.tmpdir, so each retry of it is a billed query. {}",
          e.toString());
    }
  }

  private synchronized Optional<byte[]> kept(String id) {
    try {
      return folder == null
          ? Optional.empty()
          : Optional.of(Files.readAllBytes(folder.resolve(Names.digest(id))));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** Drops the local copies of all other messages. */
  synchronized void keepOnly(Set<String> ids) {
    Set<String> names = ids.stream().map(Names::digest).collect(toSet());
    File[] files =
        folder == null ? null : folder.toFile().listFiles((unused, name) -> !names.contains(name));
    if (files != null) {
      Stream.of(files).forEach(ParkedMessages::delete);
    }
  }

  private static void delete(File file) {
    if (!file.delete()) {
      LOG.debug("{} could not be deleted.", file);
    }
  }

  @Override
  public synchronized void close() {
    keepOnly(Set.of());
    if (folder != null) {
      delete(folder.toFile());
    }
  }
}
