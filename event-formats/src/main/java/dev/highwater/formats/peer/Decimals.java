package dev.highwater.formats.peer;

import dev.highwater.ColumnType.Kind;
import dev.highwater.formats.peer.JsonTree.Digits;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The text forms of numbers. */
final class Decimals {
  /** The most digits, and the largest exponent or scale. */
  static final int MOST_DIGITS = 1000;

  /** Stands for a scale that nothing fixes. */
  static final int ANY_SCALE = Integer.MIN_VALUE;

  private static final Pattern NUMBER = Pattern.compile("-?\\d++(?:\\.\\d++)?(?:[eE][-+]?\\d++)?");
  private static final Map<String, String> SPECIAL =
      Map.of(
          "NaN", "NaN",
          "NAN", "NaN",
          "Infinity", "Infinity",
          "POSITIVE_INFINITY", "Infinity",
          "-Infinity", "-Infinity",
          "NEGATIVE_INFINITY", "-Infinity");

  private Decimals() {}

  static boolean isNumber(String text) {
    return NUMBER.matcher(text).matches();
  }

  /** Returns the text of NaN or an infinity, and null for any other value. */
  static @Nullable String special(Object value) {
    return value instanceof String text ? SPECIAL.get(text) : null;
  }

  /** Reads digits, in a string or not. */
  static BigDecimal parse(Object value) {
    if (!(value instanceof Digits || (value instanceof String text && isNumber(text)))) {
      throw new Refusal("its value is not a number.");
    }
    String text = value.toString();
    if (text.length() > MOST_DIGITS + 2) {
      throw tooLong();
    }
    try {
      return bounded(new BigDecimal(text));
    } catch (NumberFormatException e) {
      throw tooLong();
    }
  }

  /** Reads Connect's form: the unscaled value as two's complement, in Base64. */
  static BigDecimal unscaled(@Nullable Object value, int scale) {
    byte[] bytes = Binaries.base64(value);
    if (bytes.length > MOST_DIGITS / 2) {
      throw tooLong();
    }
    return bounded(new BigDecimal(new BigInteger(bytes), scale));
  }

  /** Reads a struct of {@code scale} and {@code value}. */
  static BigDecimal variable(Object value) {
    Map<String, @Nullable Object> parts = JsonTree.object(value, "its value");
    return unscaled(parts.get("value"), Math.toIntExact(whole(parts.get("scale"))));
  }

  private static BigDecimal bounded(BigDecimal number) {
    if (number.scale() > MOST_DIGITS || (long) number.precision() - number.scale() > MOST_DIGITS) {
      throw tooLong();
    }
    return number;
  }

  private static Refusal tooLong() {
    return new Refusal(
        "its value has more than "
            + MOST_DIGITS
            + " digits, or an exponent or a scale beyond that.");
  }

  /** Spells a number with this scale if that loses nothing, and otherwise with its own. */
  static String text(BigDecimal number, int scale) {
    boolean fits =
        scale != ANY_SCALE
            && Math.abs(scale) <= MOST_DIGITS
            && (number.scale() <= scale || number.stripTrailingZeros().scale() <= scale);
    return (fits ? number.setScale(scale, RoundingMode.UNNECESSARY) : number).toPlainString();
  }

  static long whole(@Nullable Object value) {
    if (value instanceof Digits digits && isPlain(digits.text())) {
      return Long.parseLong(digits.text());
    }
    if (value == null) {
      throw new Refusal("a number is missing from its value.");
    }
    return parse(value).longValueExact();
  }

  private static boolean isPlain(String number) {
    return number.indexOf('.') < 0 && number.indexOf('e') < 0 && number.indexOf('E') < 0;
  }

  /** Spells a number that is a float of this kind at the source. */
  static String floating(Object value, Kind kind) {
    String special = special(value);
    if (special != null) {
      return special;
    }
    parse(value);
    String text =
        kind == Kind.FLOAT32
            ? Float.toString(Float.parseFloat(value.toString()))
            : Double.toString(Double.parseDouble(value.toString()));
    if (text.endsWith("Infinity")) {
      throw new Refusal("its value is too large for a float.");
    }
    return text;
  }

  /** As {@link #floating}, for a number that may have more digits than the float keeps. */
  static String unrounded(Object value, Kind kind) {
    String text = floating(value, kind);
    if (special(value) != null) {
      return text;
    }
    BigDecimal exact = parse(value).stripTrailingZeros();
    double held = kind == Kind.FLOAT32 ? Float.parseFloat(text) : Double.parseDouble(text);
    if (exact.compareTo(new BigDecimal(text)) != 0
        && exact.compareTo(BigDecimal.valueOf(held)) != 0
        && exact.compareTo(new BigDecimal(held).round(new MathContext(exact.precision()))) != 0) {
      throw new Refusal(
          "a float would round its value. Give the column a wider type, or a decimal one.");
    }
    return text;
  }
}
