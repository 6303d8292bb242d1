package dev.highwater.soak;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.highwater.servers.Ports;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;

/** Relays loopback connections to one server, and can cut them. */
final class Proxy implements Closeable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final long LOST_REPLIES_MILLIS = 100;

  private enum State {
    OPEN,
    LOSING_REPLIES,
    REFUSING
  }

  private final int serverPort;
  private final UnaryOperator<String> editReply;
  private final ServerSocket listener = new ServerSocket(Ports.free(), 50, LOOPBACK);
  private final Set<Socket> clients = ConcurrentHashMap.newKeySet();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile State state = State.OPEN;

  private Proxy(int serverPort, UnaryOperator<String> editReply) throws IOException {
    this.serverPort = serverPort;
    this.editReply = editReply;
  }

  static Proxy to(int serverPort) throws IOException {
    return new Proxy(serverPort, UnaryOperator.identity()).start();
  }

  /** For a name server, whose replies then lead to {@code broker} and not around it. */
  static Proxy toNameServer(int serverPort, Proxy broker) throws IOException {
    return new Proxy(serverPort, broker::redirect).start();
  }

  /** Replaces the server's address with this proxy's, which is just as long. */
  String redirect(String text) {
    return text.replace("127.0.0.1:" + serverPort, "127.0.0.1:" + listener.getLocalPort());
  }

  /**
   * Loses the server's replies for a moment, so that clients cannot know what it has done. Then
   * closes every connection, and refuses new ones for {@code length}.
   */
  void cut(Duration length) throws InterruptedException {
    try {
      state = State.LOSING_REPLIES;
      Thread.sleep(LOST_REPLIES_MILLIS);
      state = State.REFUSING;
      List.copyOf(clients).forEach(Proxy::end);
      Thread.sleep(length.toMillis());
    } finally {
      state = State.OPEN;
    }
  }

  boolean isInUse() {
    return !clients.isEmpty();
  }

  private Proxy start() {
    threads.execute(
        () -> {
          try {
            while (true) {
              Socket client = listener.accept();
              threads.execute(() -> serve(client));
            }
          } catch (IOException closed) {
            clients.forEach(Proxy::end);
          }
        });
    return this;
  }

  private void serve(Socket client) {
    clients.add(client);
    try (client) {
      if (state != State.REFUSING) {
        try (Socket server = new Socket(LOOPBACK, serverPort)) {
          threads.execute(() -> relay(client, server, false));
          relay(server, client, true);
        }
      }
    } catch (IOException serverIsDown) {
      // The client sees its connection closed.
    } finally {
      clients.remove(client);
    }
  }

  private void relay(Socket from, Socket to, boolean replies) {
    byte[] buffer = new byte[1 << 16];
    try (from;
        to) {
      to.setTcpNoDelay(true);
      for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
        if (!replies) {
          to.getOutputStream().write(buffer, 0, count);
        } else if (state == State.OPEN) {
          String reply = editReply.apply(new String(buffer, 0, count, ISO_8859_1));
          to.getOutputStream().write(reply.getBytes(ISO_8859_1));
        }
      }
    } catch (IOException ended) {
      // Both sides are closed, which is how each learns of it.
    }
  }

  private static void end(Socket socket) {
    try {
      socket.close();
    } catch (IOException alreadyBroken) {
      // That is all that was wanted.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdown();
  }
}
