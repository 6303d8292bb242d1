package dev.highwater.capture.internal;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.READ;
import static java.util.Objects.requireNonNull;

import dev.highwater.capture.spi.Outage;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** File operations under the state folder, whose failure is an {@link Outage}. */
public final class Disk {
  /** What is done to a file. */
  public interface Work {
    void run() throws IOException;
  }

  private Disk() {}

  public static void run(Path path, Work work) {
    try {
      work.run();
    } catch (IOException e) {
      throw new Outage("The agent cannot keep its state in " + path + ": " + e + ".", e);
    }
  }

  /**
   * Renames a file durably. Only POSIX file systems let a folder be synced, and only they need it.
   */
  public static void move(Path from, Path to) {
    run(
        to,
        () -> {
          Files.move(from, to, ATOMIC_MOVE);
          if (to.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            try (FileChannel folder = FileChannel.open(requireNonNull(to.getParent()), READ)) {
              folder.force(true);
            }
          }
        });
  }

  public static List<Path> list(Path folder) {
    List<Path> files = new ArrayList<>();
    run(
        folder,
        () -> {
          if (Files.isDirectory(folder)) {
            try (Stream<Path> listed = Files.list(folder)) {
              listed.forEach(files::add);
            }
          }
        });
    return files;
  }
}
