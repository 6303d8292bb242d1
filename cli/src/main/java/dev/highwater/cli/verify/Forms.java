package dev.highwater.cli.verify;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.highwater.spi.MirroredTable.Likeness;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/** Gives all texts of one value the same form, and keeps those of different values apart. */
final class Forms {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private Forms() {}

  /** A text that is no value of its sort, such as a decimal NaN, stays as it is. */
  static String of(Likeness likeness, String text) {
    try {
      return switch (likeness) {
        case NOTHING -> text;
        case NUMBER -> new BigDecimal(text).stripTrailingZeros().toString();
        case FLOAT32 -> "f" + Float.floatToIntBits(Float.parseFloat(text));
        case FLOAT64 -> "d" + Double.doubleToLongBits(Double.parseDouble(text));
        case JSON -> json(text, false);
        case JSON_OF_DOUBLES -> json(text, true);
        case PADDING -> unpadded(text);
        case LETTER_CASE -> text.toLowerCase(Locale.ROOT);
      };
    } catch (NumberFormatException | IOException e) {
      return text;
    }
  }

  private static String unpadded(String text) {
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) == ' ') {
      end--;
    }
    return text.substring(0, end);
  }

  private static String json(String text, boolean doubles) throws IOException {
    try (JsonParser parser = JSON.createParser(text)) {
      if (parser.nextToken() == null) {
        return text;
      }
      String form = value(parser, doubles);
      return parser.nextToken() == null ? form : text;
    }
  }

  private static String value(JsonParser parser, boolean doubles) throws IOException {
    switch (parser.currentToken()) {
      case START_OBJECT -> {
        Map<String, String> members = new TreeMap<>();
        while (parser.nextToken() != JsonToken.END_OBJECT) {
          String name = string(parser.currentName());
          parser.nextToken();
          members.put(name, value(parser, doubles));
        }
        return members.entrySet().stream().map(Object::toString).collect(joining(",", "{", "}"));
      }
      case START_ARRAY -> {
        StringJoiner elements = new StringJoiner(",", "[", "]");
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          elements.add(value(parser, doubles));
        }
        return elements.toString();
      }
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> {
        return number(parser.getDecimalValue().stripTrailingZeros(), doubles);
      }
      case VALUE_STRING -> {
        return string(parser.getText());
      }
      default -> {
        return parser.getText();
      }
    }
  }

  private static String string(String text) {
    return text.length() + "\"" + text;
  }

  private static String number(BigDecimal number, boolean doubles) {
    boolean integer = number.scale() <= 0 && number.precision() - number.scale() <= 20;
    return doubles && !integer ? Double.toString(number.doubleValue()) : number.toString();
  }
}
