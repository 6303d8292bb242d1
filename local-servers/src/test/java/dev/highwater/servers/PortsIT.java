package dev.highwater.servers;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PortsIT {
  @Test
  void aPortThatIsNotBoundYetGoesToNoOtherJvm(@TempDir Path dir) {
    int port = Ports.free();

    try (ChildJvm other =
        ChildJvm.of(Rival.class.getName()).arguments("" + port).start(dir.resolve("log"))) {
      other.awaitOutput("reserved: ");
      assertThat(other.output()).contains("reserved: false");
    }
    assertThat(Ports.reserve(port - 1, 3)).isFalse();
  }

  public static final class Rival {
    public static void main(String[] args) {
      System.out.println("reserved: " + Ports.reserve(Integer.parseInt(args[0]), 1));
    }
  }
}
