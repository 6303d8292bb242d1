package dev.highwater.cli;

import dev.highwater.servers.Ports;
import java.nio.file.Path;
import java.util.List;
import org.apache.rocketmq.common.namesrv.NamesrvConfig;
import org.apache.rocketmq.namesrv.NamesrvController;
import org.apache.rocketmq.remoting.netty.NettyClientConfig;
import org.apache.rocketmq.remoting.netty.NettyServerConfig;
import org.apache.rocketmq.remoting.protocol.body.TopicConfigSerializeWrapper;

/** A real name server on loopback, with no broker behind it. */
final class BareNameServer implements AutoCloseable {
  final String address;
  private final NamesrvController server;

  BareNameServer(Path dir) throws Exception {
    NamesrvConfig settings = new NamesrvConfig();
    settings.setKvConfigPath(dir.resolve("kv.json").toString());
    settings.setConfigStorePath(dir.resolve("namesrv.properties").toString());
    NettyServerConfig listener = new NettyServerConfig();
    listener.setBindAddress("127.0.0.1");
    listener.setListenPort(Ports.free());
    NettyClientConfig client = new NettyClientConfig();
    // The scan would dial this machine's outside address.
    client.setScanAvailableNameSrv(false);
    address = "127.0.0.1:" + listener.getListenPort();
    server = new NamesrvController(settings, listener, client);
    server.initialize();
    server.start();
  }

  /** Leaves the entry that a replica keeps up while its master is down. */
  void registerReplica(String broker) {
    String replica = "127.0.0.1:" + Ports.free();
    server
        .getRouteInfoManager()
        .registerBroker(
            "cluster",
            replica,
            broker,
            1,
            replica,
            null,
            null,
            new TopicConfigSerializeWrapper(),
            List.of(),
            null);
  }

  @Override
  public void close() {
    server.shutdown();
  }
}
