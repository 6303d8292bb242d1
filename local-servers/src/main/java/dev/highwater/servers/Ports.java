package dev.highwater.servers;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds free loopback ports. While a JVM lives, none that it got is handed out again, in any JVM of
 * the same user: a server binds its port only seconds later, and leaves it during a restart.
 */
public final class Ports {
  static final String LOOPBACK = "127.0.0.1";

  // Below the ephemeral ranges, so no outgoing connection takes a port while its server is down.
  private static final int FIRST = 12_000;
  private static final int LIMIT = 32_000;

  /** A lock on a byte of this empty file stands for the port of that number. */
  private static @Nullable FileChannel reservations;

  private static final List<FileLock> held = new ArrayList<>();

  private Ports() {}

  /** Returns a port that is free now. */
  public static int free() {
    return freeRange(1);
  }

  /** Returns the first of {@code count} consecutive ports that are free now. */
  public static synchronized int freeRange(int count) {
    if (count < 1 || count > 1_000) {
      throw new IllegalArgumentException("A port range holds 1 to 1000 ports, not " + count + ".");
    }
    for (int attempt = 0; attempt < 1_000; attempt++) {
      int first = ThreadLocalRandom.current().nextInt(FIRST, LIMIT - count);
      // Reserved first, since probing a port would keep its owner from binding it.
      if (reserve(first, count) && IntStream.range(first, first + count).allMatch(Ports::isFree)) {
        return first;
      }
    }
    throw new IllegalStateException(
        "Found no %s free ports in a row between %s and %s. Stop some local servers."
            .formatted(count, FIRST, LIMIT));
  }

  static synchronized boolean reserve(int first, int count) {
    Path folder = Path.of(System.getProperty("java.io.tmpdir"), "highwater-ports-" + ThisUser.UID);
    try {
      if (reservations == null) {
        ThisUser.claim(folder);
        reservations = FileChannel.open(folder.resolve("lock"), CREATE, WRITE);
      }
      FileLock lock = reservations.tryLock(first, count, false);
      return lock != null && held.add(lock);
    } catch (OverlappingFileLockException ours) {
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot reserve ports in " + folder + ".", e);
    }
  }

  /** Returns whether a server could listen on this loopback port now. */
  @SuppressWarnings("AddressSelection") // A literal address, and the one that the servers bind.
  public static boolean isFree(int port) {
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(LOOPBACK, port));
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
