package dev.highwater.capture;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.highwater.capture.internal.Disk;
import dev.highwater.capture.spi.Outage;
import dev.highwater.spi.Check.Finding;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The state as one JSON file, in a folder that is locked against other agents. */
final class StateFile implements StateStore {
  private static final int FORMAT = 1;
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .defaultSetterInfo(JsonSetter.Value.construct(Nulls.FAIL, Nulls.FAIL))
          .build();

  /** Closing any channel to a file drops the whole process's lock on it, so none opens a second. */
  private static final Set<Path> HELD_IN_THIS_PROCESS = ConcurrentHashMap.newKeySet();

  private record Contents(int format, AgentState state) {}

  private record Hold(Path dir, FileChannel lock) {}

  private final Path dir;
  private final Path file;
  private @Nullable Hold hold;

  StateFile(Path dir) {
    this.dir = dir.toAbsolutePath();
    this.file = this.dir.resolve("capture.json");
  }

  @Override
  public AgentState load() {
    if (hold == null) {
      lock();
    }
    return peek();
  }

  /** Reads the state of an agent that may be running. It takes no lock and creates nothing. */
  AgentState peek() {
    try {
      JsonNode contents = JSON.readTree(Files.readAllBytes(file));
      int format = contents.path("format").asInt();
      if (format > FORMAT) {
        throw new CaptureRefusedException(
            "%s has format %s, and this release of Highwater reads format %s."
                .formatted(file, format, FORMAT),
            "Run the release that wrote it, or delete the file to have every table copied again.");
      }
      if (format != FORMAT) {
        throw unreadable("it names no format");
      }
      return JSON.treeToValue(contents, Contents.class).state();
    } catch (NoSuchFileException firstStart) {
      return AgentState.NONE;
    } catch (JsonProcessingException e) {
      throw unreadable("it is damaged");
    } catch (IOException e) {
      throw unreadable(e.toString());
    }
  }

  /** Returns what {@link #load} would refuse, as far as that shows without writing. */
  List<Finding> findings() {
    Path existing = dir;
    while (!Files.exists(existing) && existing.getParent() != null) {
      existing = existing.getParent();
    }
    if (!Files.isDirectory(existing) || !Files.isWritable(existing)) {
      return unusable(existing + " is not a folder that this user may write to").findings();
    }
    try {
      peek();
      return List.of();
    } catch (CaptureRefusedException refusal) {
      return refusal.findings();
    }
  }

  private CaptureRefusedException unusable(String cause) {
    return new CaptureRefusedException(
        "The agent cannot keep its state in " + dir + ": " + cause + ".",
        "Name a folder that it may write to.");
  }

  private CaptureRefusedException unreadable(String cause) {
    return new CaptureRefusedException(
        "The agent's state in " + file + " cannot be read: " + cause + ".",
        "Make the file readable, or delete it to have every table copied again.");
  }

  private void lock() {
    try {
      Path real = Files.createDirectories(dir).toRealPath();
      if (HELD_IN_THIS_PROCESS.add(real)) {
        try {
          hold = tryToLock(real);
        } finally {
          if (hold == null) {
            HELD_IN_THIS_PROCESS.remove(real);
          }
        }
      }
    } catch (IOException e) {
      throw unusable(e.toString());
    }
    if (hold == null) {
      throw new Outage(
          "Another agent uses the state folder "
              + dir
              + ". If it is this pipeline's, it must stop first. If it is another's, give each a folder of its own.");
    }
  }

  private static @Nullable Hold tryToLock(Path dir) throws IOException {
    FileChannel channel = FileChannel.open(dir.resolve("capture.lock"), CREATE, WRITE);
    if (channel.tryLock() == null) {
      channel.close();
      return null;
    }
    return new Hold(dir, channel);
  }

  @Override
  public void save(AgentState state) {
    Path next = dir.resolve("capture.json.next");
    try {
      Disk.run(
          dir,
          () -> {
            Files.write(
                next,
                JSON.writerWithDefaultPrettyPrinter()
                    .writeValueAsBytes(new Contents(FORMAT, state)),
                CREATE,
                WRITE,
                TRUNCATE_EXISTING);
            try (FileChannel written = FileChannel.open(next, WRITE)) {
              written.force(true);
            }
          });
      Disk.move(next, file);
    } catch (Outage outage) {
      // Locking again creates the folder again, in case it was removed.
      close();
      throw outage;
    }
  }

  @Override
  public void close() {
    Hold held = hold;
    hold = null;
    if (held != null) {
      try {
        held.lock().close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      } finally {
        HELD_IN_THIS_PROCESS.remove(held.dir());
      }
    }
  }
}
