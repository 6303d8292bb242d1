package dev.highwater.servers;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.tukaani.xz.XZInputStream;

/** Unpacks a release of PostgreSQL, once for each user of the machine. */
final class PostgresBinaries {
  private static final String FILE_COUNT = "file-count";

  private PostgresBinaries() {}

  /** Returns the folder that holds {@code initdb} and {@code postgres}. */
  static synchronized Path folder(String version) {
    URL archive = PostgresArchive.of(version);
    // Root's copy must be within reach of the unprivileged user that runs it.
    String temp = ThisUser.ROOT ? "/tmp" : System.getProperty("java.io.tmpdir");
    Path cache = Path.of(temp, "highwater-postgres-" + ThisUser.UID);
    try {
      ThisUser.claim(cache);
      try (FileChannel lock =
          FileChannel.open(
              cache.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        lock.lock();
        // The size tells one release's archive from another's.
        Path home = cache.resolve(Long.toString(archive.openConnection().getContentLengthLong()));
        if (!isComplete(home)) {
          Folders.delete(home);
          unpack(archive, home);
        }
        return home.resolve("bin");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Cannot unpack PostgreSQL into %s (%s).".formatted(cache, e), e);
    }
  }

  /** Counts the files, because cleaners of temporary folders remove them one at a time. */
  private static boolean isComplete(Path home) throws IOException {
    Path count = home.resolve(FILE_COUNT);
    return Files.exists(count) && Files.readString(count).equals(countFiles(home));
  }

  private static String countFiles(Path home) throws IOException {
    try (Stream<Path> files = Files.walk(home)) {
      return Long.toString(files.filter(file -> !file.endsWith(FILE_COUNT)).count());
    }
  }

  private static void unpack(URL archive, Path home) throws IOException {
    try (InputStream packed = archive.openStream();
        TarArchiveInputStream tar =
            new TarArchiveInputStream(new XZInputStream(new BufferedInputStream(packed)))) {
      for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
        Path target = entry.resolveIn(home);
        Files.createDirectories(
            entry.isDirectory() ? target : Objects.requireNonNull(target.getParent()));
        if (entry.isSymbolicLink()) {
          Files.createSymbolicLink(target, Path.of(entry.getLinkName()));
        } else if (!entry.isDirectory()) {
          Files.copy(tar, target);
          share(target, (entry.getMode() & 0100) != 0);
        }
      }
    }
    try (Stream<Path> files = Files.walk(home)) {
      for (Path folder : files.filter(Files::isDirectory).toList()) {
        share(folder, true);
      }
    }
    Files.writeString(home.resolve(FILE_COUNT), countFiles(home));
  }

  private static void share(Path path, boolean executable) throws IOException {
    Files.setPosixFilePermissions(
        path, PosixFilePermissions.fromString(executable ? "rwxr-xr-x" : "rw-r--r--"));
  }
}
