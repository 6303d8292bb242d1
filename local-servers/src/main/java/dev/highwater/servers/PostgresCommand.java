package dev.highwater.servers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Command lines for PostgreSQL's programs on one data folder. They refuse to run as root, so root
 * runs them as {@code nobody}, through util-linux's {@code setpriv}.
 */
record PostgresCommand(Path binaries, Path data) {
  private static final int NOBODY = 65534;

  /** Creates the data folder if it is missing, for the user that the server runs as. */
  static PostgresCommand in(Path data, String version) {
    Path folder = Folders.create(data);
    try {
      if (ThisUser.ROOT) {
        Files.setAttribute(folder, "unix:uid", NOBODY);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Cannot hand " + folder + " to the user nobody. Choose a folder on a local disk.", e);
    }
    return new PostgresCommand(PostgresBinaries.folder(version), folder);
  }

  ProcessBuilder of(String program, List<String> arguments) {
    List<String> command = new ArrayList<>();
    if (ThisUser.ROOT) {
      // An open folder spares nobody the walk down from, say, /root. It cannot be the working
      // folder, which older versions leave and enter again by its path.
      command.addAll(List.of("/bin/sh", "-c", "exec 9<. && cd / && exec \"$@\"", program));
      command.addAll(
          List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
    }

    command.addAll(
        List.of(
            binaries.resolve(program).toString(),
            "-D",
            ThisUser.ROOT ? "/proc/self/fd/9" : data.toString()));
    command.addAll(arguments);
    ProcessBuilder builder = new ProcessBuilder(command).directory(data.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
    builder.environment().put("LC_ALL", "C");
    return builder;
  }
}
