package dev.highwater.cli.config;

import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.ScalarNode;

/** For a command that works with whichever sections a file has. */
public final class Sections {
  private Sections() {}

  /**
   * Whether the file has the section, be it right or wrong.
   *
   * @throws ConfigurationException if it is not YAML
   */
  public static boolean has(Path file, Need section) {
    return YamlFile.parse(file) instanceof MappingNode root
        && root.getValue().stream()
            .anyMatch(
                entry ->
                    entry.getKeyNode() instanceof ScalarNode key
                        && key.getValue().equalsIgnoreCase(section.name()));
  }

  /** Returns the sections that the file {@link #has}, or source and target if it has none. */
  public static Set<Need> in(Path file) {
    Set<Need> present = EnumSet.of(Need.SOURCE, Need.ROCKETMQ, Need.TARGET);
    present.removeIf(section -> !has(file, section));
    return present.isEmpty() ? EnumSet.of(Need.SOURCE, Need.TARGET) : present;
  }
}
