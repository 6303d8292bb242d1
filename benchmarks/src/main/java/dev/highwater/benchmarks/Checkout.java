package dev.highwater.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What {@code benchmarks/run} has built, and where. */
final class Checkout {
  /** The fingerprint of the sources. */
  static final String BUILD = System.getProperty("highwater.build", "unknown");

  static final Path OUTPUT = Path.of(System.getProperty("highwater.output", "benchmarks/target"));

  private static final Path BUILT = Path.of(System.getProperty("highwater.built", "."));

  /** The launcher's. */
  static final Path JVM_OPTIONS = BUILT.resolve("cli/jvm.options");

  private Checkout() {}

  /** Returns the class path of a folder in {@code benchmarks/peers}, which has no product on it. */
  static String classPathOf(String peer) throws IOException {
    Path target = BUILT.resolve("benchmarks/peers").resolve(peer).resolve("target");
    return target.resolve("classes") + ":" + Files.readString(target.resolve("classpath")).strip();
  }
}
