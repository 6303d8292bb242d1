package dev.highwater.servers;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An {@link EmbeddedBroker} in a child JVM, so that it can be killed.
 *
 * <p>It ends when this JVM ends, even if this JVM is killed.
 */
public final class LocalBroker implements AutoCloseable {
  private static @Nullable LocalBroker shared;

  private final BrokerSettings settings;
  private ChildJvm child;

  private LocalBroker(BrokerSettings settings) {
    this.settings = settings;
    this.child = launch(settings);
  }

  /** Starts a broker on free ports, and returns once a client can create a topic and send. */
  public static LocalBroker start(Path dir) {
    return start(dir, BrokerOptions.defaults());
  }

  /** Like {@link #start(Path)}, for a broker that demands TLS or keys. */
  public static LocalBroker start(Path dir, BrokerOptions options) {
    int port = Ports.freeRange(EmbeddedBroker.PORT_COUNT);
    return new LocalBroker(new BrokerSettings(port, Folders.create(dir), options));
  }

  /** Returns this JVM's common broker, which is removed at exit. Do not stop it. */
  public static synchronized LocalBroker shared() {
    if (shared == null) {
      shared = Folders.untilExit("highwater-shared-broker-", LocalBroker::start, LocalBroker::kill);
    }
    return shared;
  }

  /** Returns the address for clients, {@code 127.0.0.1:port}. */
  public String nameServer() {
    return settings.nameServerAddress();
  }

  /** Returns the name server's port. */
  public int port() {
    return settings.port();
  }

  /** Returns the PEM file of the self-signed certificate, which exists if TLS is on. */
  public Path certificate() {
    return new BrokerTls(settings.dir()).certificate();
  }

  public synchronized long pid() {
    return child.pid();
  }

  /** Sends SIGKILL and waits until the process is gone. */
  public synchronized void kill() {
    child.close();
  }

  /** Stops the broker if it runs, and returns once it serves the same data on the same ports. */
  public synchronized void restart() {
    close();
    child = launch(settings);
  }

  /** Kills the broker, and starts it again with its topics and none of their messages. */
  public synchronized void loseMessages() {
    kill();
    for (String store : List.of("commitlog", "consumequeue", "checkpoint", "abort")) {
      Folders.delete(settings.dir().resolve("store").resolve(store));
    }
    restart();
  }

  /** Stops the broker in good order and leaves its files. */
  @Override
  public synchronized void close() {
    try {
      child.stop();
    } finally {
      child.close();
    }
  }

  private static ChildJvm launch(BrokerSettings settings) {
    ChildJvm child = BrokerMain.command(settings).start(settings.dir().resolve("jvm.log"));
    try {
      child.awaitOutput(BrokerMain.READY);
      return child;
    } catch (RuntimeException e) {
      child.close();
      throw e;
    }
  }
}
