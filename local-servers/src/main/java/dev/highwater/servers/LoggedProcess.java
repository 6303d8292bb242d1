package dev.highwater.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;

/** A process whose output and errors are appended to a file, from the byte at {@code offset}. */
record LoggedProcess(Process process, Path log, long offset) {
  private static final int MAX_OUTPUT_BYTES = 8 << 20;

  /**
   * Writes a program while no process starts. One that did would have the file open for writing for
   * a moment, in which Linux refuses to run it.
   */
  static synchronized Path install(InputStream program, Path file) throws IOException {
    Files.copy(program, file, StandardCopyOption.REPLACE_EXISTING);
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }

  static synchronized LoggedProcess start(ProcessBuilder builder, Path log) {
    Folders.create(Objects.requireNonNull(log.toAbsolutePath().getParent()));
    try {
      long offset = Files.exists(log) ? Files.size(log) : 0;
      builder
          .redirectErrorStream(true)
          .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
      return new LoggedProcess(builder.start(), log, offset);
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  /** Runs a short command to its end, and throws with its output if it fails. */
  static void run(String name, ProcessBuilder builder, Path log) {
    LoggedProcess command = start(builder, log);
    try {
      Patience.SERVER.waitFor(name + " to finish", () -> !command.process().isAlive());
    } finally {
      command.process().destroyForcibly();
    }
    if (command.process().exitValue() != 0) {
      throw new IllegalStateException(name + " failed:\n" + command.output());
    }
  }

  String output() {
    try (InputStream in = Files.newInputStream(log)) {
      in.skipNBytes(Math.max(offset, Files.size(log) - MAX_OUTPUT_BYTES));
      return new String(in.readNBytes(MAX_OUTPUT_BYTES), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read the log " + log + ".", e);
    }
  }
}
