package dev.highwater.capture.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.highwater.capture.internal.Disk;
import dev.highwater.capture.spi.Outage;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The DDL that gives the tables their shape, from the start of the epoch on, in one file. A stream
 * first cuts off what lies at or after its start, so the history is never ahead of the agent's
 * saved position. Without the file, only a new epoch can follow.
 */
final class History implements AutoCloseable {
  private static final JsonMapper JSON = new JsonMapper();

  /**
   * A statement, or for an empty one, the time at which a binlog file was created.
   *
   * @param at the position of the statement, or of the file's offset 0
   */
  record Entry(long at, String database, String ddl, long created) {}

  private final Path file;
  private final Path draft;
  private final Map<Long, Long> created = new HashMap<>();
  private @Nullable FileChannel out;
  private boolean whole;
  private boolean closed;

  History(Path folder) {
    this.file = folder.resolve("schema-history.jsonl");
    this.draft = folder.resolve("schema-history.jsonl.next");
  }

  boolean exists() {
    return Files.exists(file);
  }

  synchronized void discard() {
    if (!closed) {
      Disk.run(file, () -> Files.deleteIfExists(file));
    }
  }

  /** Opens the history for a stream from {@code position}, or starts one that is not yet whole. */
  synchronized void open(long position) {
    whole = exists();
    Disk.run(
        file,
        () -> {
          Files.createDirectories(requireNonNull(file.getParent()));
          long length = whole ? lengthBelow(position) : 0;
          FileChannel channel = FileChannel.open(whole ? file : draft, CREATE, WRITE, APPEND);
          out = channel;
          channel.truncate(length).force(true);
        });
  }

  /** A line that a crash left unfinished is beyond the saved position too. */
  private long lengthBelow(long position) throws IOException {
    long size = Files.size(file);
    long length = 0;
    try (BufferedReader lines = Files.newBufferedReader(file, ISO_8859_1)) {
      for (String line; (line = lines.readLine()) != null && length + line.length() < size; ) {
        Entry entry = parse(line.getBytes(ISO_8859_1));
        if (entry.at() >= position) {
          break;
        }
        if (entry.ddl().isEmpty()) {
          created.put(entry.at(), entry.created());
        }
        length += line.length() + 1;
      }
    }
    return length;
  }

  private Entry parse(byte[] line) {
    try {
      return JSON.readValue(line, Entry.class);
    } catch (IOException e) {
      discard();
      throw new Outage("The schema history in " + file + " is damaged, so this epoch ends.", e);
    }
  }

  void replay(Consumer<Entry> receiver) {
    Disk.run(
        file,
        () -> {
          try (Stream<String> lines = Files.lines(file)) {
            lines
                .map(line -> parse(line.getBytes(UTF_8)))
                .filter(entry -> !entry.ddl().isEmpty())
                .forEach(receiver);
          }
        });
  }

  /** Stores a statement durably. Those of a history that is not yet whole lie before everything. */
  synchronized void append(long position, String database, String ddl) {
    if (!ddl.isEmpty()) {
      write(new Entry(whole ? position : 0, database, ddl, 0));
    }
  }

  /** Returns whether a binlog file is the one that had its number before, and remembers it. */
  synchronized boolean recognizes(Coordinates binlog, long time) {
    long at = binlog.at(0).position();
    Long before = created.remove(at);
    if (before == null) {
      write(new Entry(at, "", "", time));
    }
    return before == null || before == time;
  }

  private void write(Entry entry) {
    FileChannel channel = channel();
    Disk.run(
        file,
        () -> {
          ByteBuffer line = UTF_8.encode(JSON.writeValueAsString(entry) + "\n");
          while (line.hasRemaining()) {
            channel.write(line);
          }
          if (whole) {
            channel.force(false);
          }
        });
  }

  /** Says that every table's definition has been stored. */
  synchronized void complete() {
    if (!whole) {
      FileChannel channel = channel();
      Disk.run(file, () -> channel.force(true));
      Disk.move(draft, file);
      whole = true;
    }
  }

  /** An engine that is still stopping must not write into the next one's history. */
  private FileChannel channel() {
    if (closed || out == null) {
      throw new Outage("The schema history is closed.");
    }
    return out;
  }

  @Override
  public synchronized void close() {
    closed = true;
    FileChannel channel = out;
    if (channel != null) {
      Disk.run(file, channel::close);
    }
  }
}
