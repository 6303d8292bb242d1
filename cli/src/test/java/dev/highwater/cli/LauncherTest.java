package dev.highwater.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shell launcher, with scripts in place of Maven and the JDK. */
class LauncherTest {
  @TempDir Path dir;
  private Path source;
  private String options = "-Da=* -Db";

  @BeforeEach
  void checkOut() throws IOException {
    script("a checkout/highwater", Files.readString(Path.of("../highwater")));
    script("a checkout/cli/build-once.sh", Files.readString(Path.of("build-once.sh")));
    script("a checkout/cli/jvm.options", "# Why.\n-XX:+UseSerialGC -Dd\n\n-Dc\n");
    source = script("a checkout/cli/src/main/A.java", "one");
    Files.createSymbolicLink(dir.resolve("link"), Path.of("a checkout/highwater"));
    script("a jdk/bin/javac", "");
    java("17.0.2");
    hugePages("always madvise [never]");
    script(
        "a jdk/bin/mvn",
        """
        #!/bin/sh
        echo build >>"$BUILDS"
        echo chatter
        grep -q broken cli/src/main/A.java && exit 1
        mkdir cli/target
        cp cli/src/main/A.java cli/target/cli.jar
        : >cli/target/classpath
        """);
  }

  @Test
  void buildsOnceAndBecomesTheJvm() throws Exception {
    for (Process launcher : List.of(launch(), launch(), launch())) {
      assertThat(output(launcher, 0))
          .doesNotContain("chatter")
          .endsWith(
              launcher.pid()
                  + " one [-XX:+UseSerialGC][-Dd][-Dc][-Da=*][-Db][dev.highwater.cli.Main][run][a b.yaml]");
    }
    assertThat(output(launch(), 0)).doesNotContain("building");
    assertThat(dir.resolve("builds")).hasContent("build");
  }

  @Test
  void leavesOutItsCollectorWhenTheUserNamesOne() throws Exception {
    options = "-XX:+UseG1GC";
    assertThat(output(launch(), 0)).contains(" one [-Dc][-XX:+UseG1GC][dev.");
  }

  @Test
  void buildsAgainAfterAChangeAndKeepsTheOldJars() throws Exception {
    output(launch(), 0);
    Files.writeString(source, "two");
    assertThat(output(launch(), 0)).contains("building", " two ");

    Files.writeString(source, "one");
    assertThat(output(launch(), 0)).contains(" one ").doesNotContain("building");
  }

  @Test
  void showsMavensOutputOnlyWhenItFails() throws Exception {
    Files.writeString(source, "broken");
    assertThat(output(launch(), 1)).contains("chatter", "the build failed");

    Files.writeString(source, "mended");
    assertThat(output(launch(), 0)).contains(" mended ");
  }

  @Test
  void refusesAnOldOrMissingJava() throws Exception {
    Path java = java("1.8.0_392");
    assertThat(output(launch(), 1)).contains("is Java 8. Install a JDK, 17 or later");

    Files.delete(java);
    assertThat(output(launch(), 1)).contains("cannot find " + java);
  }

  @Test
  void allowsUnsafeAndNativeAccessWhereJavaWouldWarn() throws Exception {
    java("25.0.1");
    assertThat(output(launch(), 0))
        .contains("[--sun-misc-unsafe-memory-access=allow][--enable-native-access=ALL-UNNAMED]");
  }

  @Test
  void asksForHugePagesWhereLinuxWantsToBeAsked() throws Exception {
    hugePages("always [madvise] never");
    assertThat(output(launch(), 0)).contains("[-Dc][-XX:+UseTransparentHugePages][-Da=*]");
  }

  @Test
  void runsAnArchiveWithNoMavenAndNoCompiler() throws Exception {
    Files.delete(dir.resolve("a jdk/bin/javac"));
    Files.delete(dir.resolve("link"));
    Files.createSymbolicLink(
        dir.resolve("link"),
        script("an archive/bin/highwater", Files.readString(Path.of("../highwater"))));
    script("an archive/conf/jvm.options", "-De\n");
    assertThat(output(launch(), 1)).contains("cannot find", "an archive/lib/highwater.jar");

    script("an archive/lib/highwater.jar", "packed");
    Process launcher = launch();
    assertThat(output(launcher, 0))
        .isEqualTo(
            launcher.pid() + " packed [-De][-Da=*][-Db][dev.highwater.cli.Main][run][a b.yaml]");
    assertThat(dir.resolve("builds")).doesNotExist();
  }

  /** Stands in for the kernel's setting. */
  private void hugePages(String setting) throws IOException {
    script(
        "a jdk/bin/cat",
        """
        #!/bin/sh
        case $1 in /sys/*) echo 'SETTING' ;; *) command -p cat "$@" ;; esac
        """
            .replace("SETTING", setting));
  }

  private Path java(String version) throws IOException {
    return script(
        "a jdk/bin/java",
        """
        #!/bin/sh
        [ "$1" = -version ] && echo 'openjdk version "VERSION" 2024-01-16' >&2 && exit
        printf '%s %s ' $$ "$(cat "${CLASSPATH%:}")"
        printf '[%s]' "$@"
        """
            .replace("VERSION", version));
  }

  private Path script(String name, String text) throws IOException {
    Path file = dir.resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }

  private Process launch() throws IOException {
    ProcessBuilder builder = new ProcessBuilder(dir + "/link", "run", "a b.yaml");
    builder.environment().put("JAVA_HOME", dir + "/a jdk");
    builder.environment().put("JAVA_OPTS", options);
    builder.environment().put("BUILDS", dir + "/builds");
    builder.environment().put("PATH", dir + "/a jdk/bin:" + System.getenv("PATH"));
    return builder.redirectErrorStream(true).start();
  }

  private static String output(Process process, int status)
      throws IOException, InterruptedException {
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isEqualTo(status);
    return output;
  }
}
