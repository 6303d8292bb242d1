package dev.highwater.servers;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A real Redis Cluster of three primaries that share the slots evenly, with clients and the cluster
 * bus on 127.0.0.1 only. The nodes end when this JVM ends.
 */
public final class LocalRedisCluster implements AutoCloseable {
  private static final int NODES = 3;
  private static final int SLOTS = 16_384;
  // Before Redis 7 the bus has no setting: it is this far above the client port.
  private static final int BUS_OFFSET = 10_000;
  private static final int FIRST_EPHEMERAL_PORT = 32_768;

  private final List<LocalRedis> nodes = new ArrayList<>();

  private LocalRedisCluster() {}

  /** Starts an empty cluster, and returns once every node knows who serves every slot. */
  public static LocalRedisCluster start(Path dir) {
    LocalRedisCluster cluster = new LocalRedisCluster();
    try {
      IntStream.range(0, NODES).forEach(index -> cluster.addNode(dir, index));
      Patience.SERVER.waitFor("the Redis cluster in " + dir + " to form", cluster::isFormed);
      return cluster;
    } catch (RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  /** Returns the nodes, in the order of their slots. */
  public List<LocalRedis> nodes() {
    return List.copyOf(nodes);
  }

  @Override
  public void close() {
    nodes.forEach(LocalRedis::close);
  }

  private void addNode(Path dir, int index) {
    int port = portWithFreeBus();
    RedisOptions options =
        RedisOptions.DEFAULTS
            .with("cluster-enabled", "yes")
            .with("cluster-config-file", "nodes-" + port + ".conf");
    LocalRedis node = new LocalRedis(dir.resolve("node-" + index), options, port);
    List<LocalRedis> earlier = nodes();
    nodes.add(node);
    Stream<String> slots =
        IntStream.range(SLOTS * index / NODES, SLOTS * (index + 1) / NODES)
            .mapToObj(Integer::toString);
    node.command(Stream.concat(Stream.of("CLUSTER", "ADDSLOTS"), slots).toArray(String[]::new));
    node.command("CLUSTER", "SET-CONFIG-EPOCH", Integer.toString(index + 1));
    for (LocalRedis other : earlier) {
      node.command("CLUSTER", "MEET", Ports.LOOPBACK, Integer.toString(other.port()));
    }
  }

  private boolean isFormed() {
    return nodes.stream()
        .allMatch(node -> node.command("CLUSTER", "INFO").contains("cluster_state:ok"));
  }

  private static int portWithFreeBus() {
    return IntStream.generate(Ports::free)
        .filter(port -> port + BUS_OFFSET < FIRST_EPHEMERAL_PORT)
        .filter(port -> Ports.reserve(port + BUS_OFFSET, 1) && Ports.isFree(port + BUS_OFFSET))
        .findFirst()
        .orElseThrow();
  }
}
