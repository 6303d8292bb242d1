package dev.highwater.cli.config;

import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;

/** For a command that works with whichever sections a file has. */
public final class Sections {
  private Sections() {}

  /**
   * Returns the sections that the file has, or source and target if it has none.
   *
   * @throws ConfigurationException if it is not YAML
   */
  public static Set<Need> in(Path file) {
    Set<Need> present = EnumSet.noneOf(Need.class);
    if (YamlFile.parse(file) instanceof MappingNode root) {
      for (NodeTuple entry : root.getValue()) {
        for (Need need : EnumSet.of(Need.SOURCE, Need.ROCKETMQ, Need.TARGET)) {
          if (entry.getKeyNode() instanceof ScalarNode key
              && key.getValue().equalsIgnoreCase(need.name())) {
            present.add(need);
          }
        }
      }
    }
    return present.isEmpty() ? EnumSet.of(Need.SOURCE, Need.TARGET) : present;
  }
}
