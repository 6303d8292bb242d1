package dev.highwater.servers;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.rocketmq.broker.BrokerController;
import org.apache.rocketmq.common.MQVersion;
import org.apache.rocketmq.namesrv.NamesrvController;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.rocksdb.NativeLibraryLoader;

/**
 * A one-node RocketMQ, name server and broker, inside this JVM.
 *
 * <p>It listens on loopback only, and keeps all its files in one folder, warnings in {@code
 * broker.log}. A message or a topic is on disk before it is acknowledged. Messages are kept for 72
 * hours; sends are refused while the disk is over 90% full. Clients must create their topics.
 *
 * <p>Start it before other work: while it loads, {@code user.home} names its folder.
 */
public final class EmbeddedBroker implements AutoCloseable {
  /** How many ports a broker claims, from its name server's on. */
  public static final int PORT_COUNT = 10;

  /** The name of the cluster that the broker belongs to. */
  public static final String CLUSTER = BrokerSettings.CLUSTER;

  private final BrokerSettings settings;
  // The last part to start comes first.
  private final List<Runnable> stops = new ArrayList<>();

  private EmbeddedBroker(BrokerSettings settings) {
    this.settings = settings;
  }

  /**
   * Returns once a client can create a topic and send to it.
   *
   * @param port the name server's port. The broker's ports are among the next nine
   * @throws IllegalArgumentException if there is no such port
   * @throws IllegalStateException if a port or the folder is in use, or RocketMQ cannot start
   * @throws java.io.UncheckedIOException if the folder cannot be written
   */
  public static EmbeddedBroker start(int port, Path dir) {
    return start(port, dir, BrokerOptions.defaults());
  }

  /** Like {@link #start(int, Path)}, for a broker that demands TLS or keys. */
  public static EmbeddedBroker start(int port, Path dir, BrokerOptions options) {
    BrokerSettings settings = new BrokerSettings(port, Folders.create(dir), options);
    EmbeddedBroker broker = new EmbeddedBroker(settings);
    try {
      broker.stops.add(0, BrokerFolder.take(settings.dir())::close);
      settings.ports().forEach(broker::requireFree);
      broker.stops.add(0, new BrokerLog(settings.dir())::close);
      return new BrokerTls(settings.dir()).whileStarting(options.tls(), broker::startServers);
    } catch (RuntimeException | Error e) {
      try {
        broker.close();
      } catch (RuntimeException alsoFailed) {
        e.addSuppressed(alsoFailed);
      }
      throw e;
    }
  }

  /** Returns the address for clients, {@code 127.0.0.1:port}. */
  public String nameServer() {
    return settings.nameServerAddress();
  }

  public int port() {
    return settings.port();
  }

  /** Returns the PEM file of the self-signed certificate, which exists if TLS is on. */
  public Path certificate() {
    return new BrokerTls(settings.dir()).certificate();
  }

  /** Stops in good order. The ports and the folder are free when this returns. */
  @Override
  public synchronized void close() {
    if (!stops.isEmpty()) {
      try {
        stops.remove(0).run();
      } finally {
        close();
      }
    }
  }

  private void requireFree(int port) {
    if (!Ports.isFree(port)) {
      throw new IllegalStateException(
          "Port %s on %s is in use or not allowed, and the broker needs ports %s. Stop what uses it, or choose another port."
              .formatted(port, Ports.LOOPBACK, settings.ports()));
    }
  }

  private EmbeddedBroker startServers() {
    try {
      // With no version in its requests, the name server misreads the broker's list of topics.
      System.setProperty(
          RemotingCommand.REMOTING_VERSION_KEY, Integer.toString(MQVersion.CURRENT_VERSION));
      // Left alone, RocksDB unpacks a new copy into the temporary folder that a kill leaves behind.
      NativeLibraryLoader.getInstance().loadLibrary(settings.dir().toString());
      // Otherwise the keys of an earlier start would stay valid.
      Folders.delete(settings.accounts());
      NamesrvController nameServer = startNameServer();
      BrokerController broker = loadBroker();
      broker.start();
      Patience.SERVER.waitFor(
          "the broker to register",
          () -> {
            broker.registerBrokerAll(true, false, true);
            return nameServer.getRouteInfoManager().pickupTopicRouteData(CLUSTER) != null;
          });
      return this;
    } catch (Exception e) {
      throw new IllegalStateException(
          "RocketMQ did not start (%s). See %s."
              .formatted(e.getMessage(), BrokerLog.in(settings.dir())),
          e);
    }
  }

  private NamesrvController startNameServer() throws Exception {
    NamesrvController nameServer =
        new NamesrvController(
            settings.nameServer(), settings.listener(port()), settings.nameServerClient());
    nameServer.initialize();
    stops.add(0, () -> QuickStop.stop(nameServer));
    nameServer.start();
    return nameServer;
  }

  private BrokerController loadBroker() throws CloneNotSupportedException {
    // RocketMQ has RocksDB log under the home folder, and offers no setting for it.
    String home = System.setProperty("user.home", settings.dir().toString());
    try {
      BrokerController broker =
          new BrokerController(
              settings.broker(),
              settings.listener(settings.brokerPort()),
              settings.client(),
              settings.store(),
              settings.authentication());
      stops.add(0, () -> QuickStop.stop(broker));
      if (!broker.initialize()) {
        throw new IllegalStateException("its store could not be loaded");
      }
      return broker;
    } finally {
      System.setProperty("user.home", home);
    }
  }
}
