package dev.highwater.formats.peer;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The text forms of bytes, bits and geometries. */
final class Binaries {
  /** A longer bit string is taken for one of varying length. */
  static final int MOST_BITS = 65_536;

  private static final Pattern HEX = Pattern.compile("(?:[0-9a-f]{2})++");
  private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]*+={0,2}");
  private static final int HAS_SRID = 0x20000000;

  private Binaries() {}

  static boolean isBase64(String text) {
    return text.length() % 4 == 0 && BASE64.matcher(text).matches();
  }

  static byte[] base64(@Nullable Object value) {
    return Base64.getDecoder().decode(JsonTree.string(value, "its value"));
  }

  static String text(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }

  /**
   * Reads a string that holds bytes by the producer's {@code binary.handling.mode}, if declared.
   */
  static String inMode(Object value, String mode) {
    String text = JsonTree.string(value, "its value");
    if (mode.isEmpty() && (!isBase64(text) || HEX.matcher(text).matches())) {
      throw new Refusal(
          "nothing shows how its bytes are encoded.\nDeclare the producer's binary.handling.mode, or have it send schemas (schemas.enable=true) with binary.handling.mode=bytes.");
    }
    return text(
        switch (mode) {
          case "hex" -> HexFormat.of().parseHex(text);
          case "base64-url-safe" -> Base64.getUrlDecoder().decode(text);
          default -> base64(text);
        });
  }

  /** Reads a boolean, or bytes with the lowest first. A length below 1 is one that varies. */
  static String bits(Object value, int length) {
    if (value instanceof Boolean set) {
      return bits(set ? BigInteger.ONE : BigInteger.ZERO, length);
    }
    BitSet bits = BitSet.valueOf(base64(value));
    StringBuilder digits = new StringBuilder();
    for (int i = width(bits.length(), length) - 1; i >= 0; i--) {
      digits.append(bits.get(i) ? '1' : '0');
    }
    return digits.toString();
  }

  static String bits(BigInteger number, int length) {
    if (number.signum() < 0) {
      throw new Refusal("its bits are a negative number.");
    }
    String digits = number.toString(2);
    return "0".repeat(width(digits.length(), length) - digits.length()) + digits;
  }

  private static int width(int used, int length) {
    if (used > MOST_BITS || length > MOST_BITS || (length > 0 && used > length)) {
      throw new Refusal("its value has more bits than its type, or more than " + MOST_BITS + ".");
    }
    return Math.max(1, Math.max(used, length));
  }

  /** Returns what MySQL stores: the SRID and then the well-known binary. */
  static String mySqlGeometry(Object value) {
    Map<String, @Nullable Object> parts = JsonTree.object(value, "its value");
    byte[] shape = base64(parts.get("wkb"));
    byte[] stored = new byte[Integer.BYTES + shape.length];
    ByteBuffer.wrap(stored).order(ByteOrder.LITTLE_ENDIAN).putInt(srid(parts)).put(shape);
    return text(stored);
  }

  /** Returns what PostGIS prints: extended well-known binary, which holds the SRID. */
  static String postgisGeometry(Object value) {
    Map<String, @Nullable Object> parts = JsonTree.object(value, "its value");
    byte[] shape = base64(parts.get("wkb"));
    if (shape.length < 1 + Integer.BYTES) {
      throw new Refusal("its value is not a geometry.");
    }
    ByteOrder order = shape[0] == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
    ByteBuffer source = ByteBuffer.wrap(shape).order(order).position(1);
    int type = source.getInt();
    if (srid(parts) == 0 || (type & HAS_SRID) != 0) {
      return HexFormat.of().withUpperCase().formatHex(shape);
    }
    byte[] extended = new byte[shape.length + Integer.BYTES];
    ByteBuffer.wrap(extended)
        .order(order)
        .put(shape[0])
        .putInt(type | HAS_SRID)
        .putInt(srid(parts))
        .put(source);
    return HexFormat.of().withUpperCase().formatHex(extended);
  }

  private static int srid(Map<String, @Nullable Object> geometry) {
    Object srid = geometry.get("srid");
    return srid == null ? 0 : Math.toIntExact(Decimals.whole(srid));
  }
}
