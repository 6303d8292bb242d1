package dev.highwater.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;

/** A loopback proxy that can hold replies back, or stop reading requests. */
final class Relay implements AutoCloseable {
  private static final byte[] KEY_START = "highwater:".getBytes(UTF_8);

  final AtomicBoolean frozen = new AtomicBoolean();
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private int keysToCome;

  Relay(int target) throws IOException {
    background(
        () -> {
          while (!listener.isClosed()) {
            Socket client = listener.accept();
            Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
            sockets.addAll(List.of(client, server));
            background(() -> passRequests(client.getInputStream(), server.getOutputStream()));
            background(() -> passReplies(server.getInputStream(), client.getOutputStream()));
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  /** Passes on no reply until requests have named this many of Highwater's keys. */
  synchronized void holdRepliesFor(int keys) {
    keysToCome = keys;
    notifyAll();
  }

  /** Is negative if more have come than the replies were held for. */
  synchronized int keysToCome() {
    return keysToCome;
  }

  private synchronized void countKey() {
    if (--keysToCome == 0) {
      notifyAll();
    }
  }

  private synchronized void awaitKeys() throws InterruptedException {
    while (keysToCome > 0) {
      wait();
    }
  }

  private void passRequests(InputStream client, OutputStream server) throws IOException {
    byte[] buffer = new byte[1 << 16];
    int matched = 0;
    for (int count; (count = client.read(buffer)) >= 0 && !frozen.get(); ) {
      for (int i = 0; i < count; i++) {
        matched = buffer[i] == KEY_START[matched] ? matched + 1 : 0;
        if (matched == KEY_START.length) {
          matched = 0;
          countKey();
        }
      }
      server.write(buffer, 0, count);
    }
  }

  private void passReplies(InputStream server, OutputStream client)
      throws IOException, InterruptedException {
    byte[] buffer = new byte[1 << 16];
    for (int count; (count = server.read(buffer)) >= 0; ) {
      awaitKeys();
      client.write(buffer, 0, count);
    }
  }

  private interface Work {
    void run() throws IOException, InterruptedException;
  }

  private static void background(Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (IOException | InterruptedException closed) {
                // Closing the sockets is how these threads are ended.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    holdRepliesFor(0);
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
