package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * No type of a published module becomes public, or stops being so, unless docs/compatibility.md
 * says so. It reads sources, because the Spring starter is not on this class path.
 */
class PublicSurfaceTest {
  private static final Pattern PUBLISHED =
      Pattern.compile("<groupId>dev.highwater</groupId>\\s*<artifactId>(?!highwater-bom)([^<]+)");
  private static final Pattern PACKAGE = Pattern.compile("(?m)^package ([\\w.]+);");
  private static final Pattern PUBLIC_TYPE =
      Pattern.compile("(?m)^public [\\w -]*?(?:class|record|enum|@?interface) (\\w+)");
  private static final Pattern ROW = Pattern.compile("(?m)^\\| `(dev\\.highwater[\\w.]*)` \\|(.*)");
  private static final Pattern NAME = Pattern.compile("`([A-Z]\\w+)`");
  private static final String NONE_IS_API = " | all |";

  @Test
  void theCompatibilityPageNamesEveryPublicTypeOutsideInternalPackages() throws IOException {
    Map<String, Set<String>> declared = publicTypesByPackage();
    Map<String, Set<String>> listed = new TreeMap<>();
    String page = Files.readString(Path.of("../docs/compatibility.md"));
    for (MatchResult row : ROW.matcher(page).results().toList()) {
      if (!row.group(2).equals(NONE_IS_API) || declared.remove(row.group(1)) == null) {
        listed.put(row.group(1), new TreeSet<>(found(NAME, row.group(2))));
      }
    }

    assertThat(declared)
        .as("Public types. Hide a new one, or list it in docs/compatibility.md")
        .isNotEmpty()
        .containsExactlyInAnyOrderEntriesOf(listed);
  }

  private static Map<String, Set<String>> publicTypesByPackage() throws IOException {
    Map<String, Set<String>> types = new TreeMap<>();
    for (String module : found(PUBLISHED, Files.readString(Path.of("../bom/pom.xml")))) {
      try (Stream<Path> files = Files.walk(Path.of("..", module, "src/main/java"))) {
        for (Path file : files.filter(each -> each.toString().endsWith(".java")).toList()) {
          String source = Files.readString(file);
          for (String type : found(PUBLIC_TYPE, source)) {
            types.computeIfAbsent(found(PACKAGE, source).get(0), name -> new TreeSet<>()).add(type);
          }
        }
      }
    }
    types.keySet().removeIf(name -> (name + ".").contains(".internal."));
    return types;
  }

  private static List<String> found(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(match -> match.group(1)).toList();
  }
}
