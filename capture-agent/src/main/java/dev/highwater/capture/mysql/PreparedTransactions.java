package dev.highwater.capture.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.capture.internal.Disk;
import dev.highwater.capture.spi.Outage;
import java.io.BufferedOutputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each XA transaction in a file until its outcome is logged. The binlog has its rows where it
 * was prepared, and the stream may be restarted from between there and its commit.
 */
final class PreparedTransactions implements AutoCloseable {
  private static final String ENDED = "ended-";
  private static final JsonMapper JSON =
      new JsonMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
              .build());

  /** A step. Fields and key are left out while they are those of the line before. */
  record Line(
      TableName table,
      @Nullable String missed,
      @Nullable List<TableSchema.Field> fields,
      @Nullable List<String> key,
      long ordinal,
      @Nullable List<@Nullable Object> before,
      @Nullable List<@Nullable Object> after) {}

  private final Path folder;
  private final Path draft;
  private @Nullable FileChannel channel;
  private OutputStream out = OutputStream.nullOutputStream();
  private @Nullable TableSchema lastWritten;
  private volatile boolean mayHaveEnded = true;
  private boolean closed;

  PreparedTransactions(Path stateFolder) {
    this.folder = stateFolder.resolve("xa");
    this.draft = folder.resolve("open");
  }

  synchronized void begin() {
    requireOpen();
    lastWritten = null;
    Disk.run(
        draft,
        () -> {
          out.close();
          Files.createDirectories(folder);
          FileChannel opened = FileChannel.open(draft, CREATE, WRITE).truncate(0);
          channel = opened;
          out = new BufferedOutputStream(Channels.newOutputStream(opened));
        });
  }

  synchronized void add(Step step) {
    requireOpen();
    Disk.run(
        draft,
        () -> {
          out.write(JSON.writeValueAsBytes(line(step)));
          out.write('\n');
        });
  }

  private Line line(Step step) {
    if (step instanceof Step.Miss miss) {
      return new Line(miss.table(), miss.cause(), null, null, 0, null, null);
    }
    Step.Edit edit = (Step.Edit) step;
    TableSchema schema = edit.schema();
    boolean same = schema.equals(lastWritten);
    lastWritten = schema;
    return new Line(
        schema.name(),
        null,
        same ? null : schema.fields(),
        same ? null : schema.key(),
        edit.ordinal(),
        edit.before() == null ? null : Step.Edit.valuesOf(edit.before()),
        edit.after() == null ? null : Step.Edit.valuesOf(edit.after()));
  }

  /** Stores the steps since {@link #begin} durably. */
  synchronized void prepare(String xid) {
    requireOpen();
    Disk.run(
        draft,
        () -> {
          out.flush();
          requireNonNull(channel).force(true);
          out.close();
        });
    Disk.move(draft, fileOf(xid));
  }

  /** Notes the transaction's end, and returns false if it was prepared before the epoch began. */
  synchronized boolean end(String xid, long position) {
    requireOpen();
    Path prepared = fileOf(xid);
    if (Files.exists(endedAt(position))) {
      // This is a replay. A file under the same id is a copy, or will be written again.
      Disk.run(prepared, () -> Files.deleteIfExists(prepared));
    } else if (Files.exists(prepared)) {
      Disk.move(prepared, endedAt(position));
    }
    mayHaveEnded = true;
    return Files.exists(endedAt(position));
  }

  /** Hands over the steps of the transaction that ended at {@code position}. */
  void read(long position, Consumer<Step> receiver) {
    Path file = endedAt(position);
    Disk.run(
        file,
        () -> {
          try (MappingIterator<Line> lines = JSON.readerFor(Line.class).readValues(file.toFile())) {
            TableSchema schema = null;
            while (lines.hasNextValue()) {
              Line line = lines.nextValue();
              if (line.fields() != null && line.key() != null) {
                schema =
                    new TableSchema(Definition.DIALECT, line.table(), line.fields(), line.key());
              }
              receiver.accept(
                  line.missed() != null
                      ? new Step.Miss(line.table(), line.missed())
                      : edit(requireNonNull(schema), line));
            }
          }
        });
  }

  private static Step edit(TableSchema schema, Line line) {
    return new Step.Edit(
        schema,
        line.ordinal(),
        line.before() == null ? null : new Row(schema, line.before().toArray()),
        line.after() == null ? null : new Row(schema, line.after().toArray()));
  }

  /** Removes the transactions that ended below {@code position}. */
  synchronized void forget(long position) {
    if (mayHaveEnded) {
      mayHaveEnded = false;
      for (Path file : Disk.list(folder)) {
        String name = String.valueOf(file.getFileName());
        if (name.startsWith(ENDED) && Long.parseLong(name.substring(ENDED.length())) < position) {
          Disk.run(file, () -> Files.delete(file));
        } else {
          mayHaveEnded |= name.startsWith(ENDED);
        }
      }
    }
  }

  void discard() {
    Disk.list(folder).forEach(file -> Disk.run(file, () -> Files.delete(file)));
  }

  private Path fileOf(String xid) {
    return folder.resolve("prepared-" + UUID.nameUUIDFromBytes(xid.getBytes(UTF_8)));
  }

  private Path endedAt(long position) {
    return folder.resolve(ENDED + position);
  }

  private void requireOpen() {
    if (closed) {
      throw new Outage("The stream is closed.");
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    FileChannel open = channel;
    if (open != null) {
      Disk.run(draft, open::close);
    }
  }
}
