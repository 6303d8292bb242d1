package dev.highwater.benchmarks.shared;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;

/** Keeps a contender's JVM, and so its compiled code, from one run to the next. */
public final class Worker {
  public static final String READY = "The worker is ready.";

  /** Answers a request with one line. */
  public interface Job {
    String answer(List<String> request) throws Exception;
  }

  private Worker() {}

  /** Takes requests on a loopback port until it is killed. A failure ends the JVM. */
  public static void serve(String port, Job job) {
    try (var server =
        new ServerSocket(Integer.parseInt(port), 1, InetAddress.getLoopbackAddress())) {
      System.out.println(READY);
      while (true) {
        try (Socket socket = server.accept()) {
          write(socket, job.answer(List.of(read(socket).split("\t", -1))));
        }
      }
    } catch (Exception | Error e) {
      fail(e);
    }
  }

  /** Ends this JVM at once, which the harness takes for a failed run. */
  public static void fail(Throwable cause) {
    cause.printStackTrace(System.err);
    Runtime.getRuntime().halt(1);
  }

  public static String ask(int port, List<String> request) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      write(socket, String.join("\t", request));
      return read(socket);
    }
  }

  private static void write(Socket socket, String line) throws IOException {
    socket.getOutputStream().write((line + "\n").getBytes(UTF_8));
  }

  private static String read(Socket socket) throws IOException {
    String line =
        new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
    if (line == null) {
      throw new IOException("A contender's process failed. Its log says why.");
    }
    return line;
  }
}
