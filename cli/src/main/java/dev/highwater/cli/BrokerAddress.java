package dev.highwater.cli;

import dev.highwater.cli.config.Broker;
import dev.highwater.cli.config.Configuration;
import dev.highwater.servers.EmbeddedBroker;
import dev.highwater.servers.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Where a configuration's broker is: in its {@code rocketmq} section, or where {@code run} embeds
 * one.
 */
final class BrokerAddress {
  private static final int CONNECT_MILLIS = 2_000;

  private BrokerAddress() {}

  /**
   * Keeps to the last start's ports if they are free, so that commands that are waiting find the
   * broker again.
   */
  static int choosePort(Configuration configuration) throws IOException {
    int port =
        lastPort(configuration)
            .filter(
                first ->
                    IntStream.range(first, first + EmbeddedBroker.PORT_COUNT)
                        .allMatch(Ports::isFree))
            .orElseGet(() -> Ports.freeRange(EmbeddedBroker.PORT_COUNT));
    Files.writeString(file(configuration), Integer.toString(port));
    return port;
  }

  static Broker find(Configuration configuration) {
    if (configuration.broker().isPresent()) {
      return configuration.broker().get();
    }
    return lastPort(configuration)
        .map(port -> Broker.at("127.0.0.1:" + port))
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "The file has no rocketmq section, and highwater run has not been started with it. Start that first."));
  }

  /** Says so if the broker is the one that {@code run} embeds, and that has stopped. */
  static Optional<String> absence(Configuration configuration) {
    if (configuration.broker().isPresent()) {
      return Optional.empty();
    }
    try (Socket socket = new Socket()) {
      int port = lastPort(configuration).orElseThrow(IOException::new);
      socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), CONNECT_MILLIS);
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of(
          "highwater run is not running with this file, and the broker is part of it. Start it.");
    }
  }

  private static Optional<Integer> lastPort(Configuration configuration) {
    try {
      return Optional.of(Files.readString(file(configuration)))
          .filter(text -> text.matches("[1-5]\\d{4}"))
          .map(Integer::valueOf);
    } catch (NoSuchFileException neverStarted) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Cannot read "
              + file(configuration)
              + " ("
              + e
              + "). Run this as the user of highwater run.",
          e);
    }
  }

  private static Path file(Configuration configuration) {
    return configuration.stateDir().resolve("broker-port");
  }
}
