package dev.highwater.capture.mysql;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decodes text by MySQL's name for its character set, and replaces nothing. Safe for many threads.
 */
final class Charsets {
  /** Those that a standard defines for all of Unicode, so that the server need not be asked. */
  private static final Map<String, Decoder> UNICODE =
      Map.of(
          "utf8mb4", bytes -> strictly(UTF_8, bytes),
          "ucs2", bytes -> strictly(UTF_16BE, bytes),
          "utf16", bytes -> strictly(UTF_16BE, bytes),
          "utf16le", bytes -> strictly(UTF_16LE, bytes),
          "utf32", Charsets::utf32,
          "gb18030", bytes -> strictly(Charset.forName("GB18030"), bytes));

  private interface Decoder {
    /** Returns null if some of the bytes are no character. */
    @Nullable String decode(byte[] bytes);
  }

  private final Connections connections;
  private final Map<String, CodePage> pages = new ConcurrentHashMap<>();

  Charsets(Connections connections) {
    this.connections = connections;
  }

  /** Gives the three names of UTF-8 one spelling. */
  static String canonical(String name) {
    String plain = name.toLowerCase(Locale.ROOT).replaceAll("\\W", "");
    return plain.startsWith("utf8") ? "utf8mb4" : plain;
  }

  static boolean knows(String name) {
    return UNICODE.containsKey(name) || CodePage.knows(name);
  }

  /** Returns a reader of the column's text, which throws {@link UndecodableText}. */
  Function<byte[], String> reader(Column column) {
    String name = column.type().charset();
    Decoder standard = UNICODE.get(name);
    Decoder decoder = standard != null ? standard : pages.computeIfAbsent(name, this::ask)::decode;
    return bytes -> {
      String text = decoder.decode(bytes);
      if (text == null) {
        throw new UndecodableText(column, bytes);
      }
      return text;
    };
  }

  private CodePage ask(String name) {
    try (Sql sql = connections.openWithTimeout()) {
      return new CodePage(sql, name);
    }
  }

  /** The lenient way is much faster, and leaves a mark where it has replaced something. */
  private static @Nullable String strictly(Charset charset, byte[] bytes) {
    String text = new String(bytes, charset);
    try {
      return text.indexOf('\uFFFD') < 0
          ? text
          : charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      return null;
    }
  }

  /** Java's decoder drops a leading U+FEFF, and lets half of a surrogate pair through. */
  private static @Nullable String utf32(byte[] bytes) {
    StringBuilder text = new StringBuilder();
    for (IntBuffer codes = ByteBuffer.wrap(bytes).asIntBuffer(); codes.hasRemaining(); ) {
      int code = codes.get();
      if (!Character.isValidCodePoint(code) || Character.getType(code) == Character.SURROGATE) {
        return null;
      }
      text.appendCodePoint(code);
    }
    return text.toString();
  }
}
