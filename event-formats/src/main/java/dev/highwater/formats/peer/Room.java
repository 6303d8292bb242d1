package dev.highwater.formats.peer;

import static java.util.Objects.requireNonNullElse;

import dev.highwater.ColumnType;
import dev.highwater.ColumnType.Kind;
import java.math.BigDecimal;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Refuses a value that PostgreSQL would round or cut to the column that it takes its type from. A
 * sink looks for such values only where a column's type is not the change's.
 */
final class Room {
  private static final Pattern FRACTION = Pattern.compile(":\\d\\d\\.(\\d*[1-9])");
  private static final int FINEST_TIME = 6;

  private Room() {}

  static Codec checked(String dialect, Codec codec) {
    if (!dialect.equals("postgresql")) {
      return codec;
    }
    Predicate<String> alters = alters(codec.type());
    return new Codec(
        codec.type(),
        value -> {
          String text = codec.reader().apply(value);
          if (alters.test(text)) {
            throw new Refusal(
                codec.type().nativeName()
                    + " would round or cut its value.\nGive the column the source's type, or a wider one.");
          }
          return text;
        });
  }

  private static Predicate<String> alters(ColumnType type) {
    String name = type.nativeName().replace("[]", "");
    Matcher numbers = KnownTypes.SIZE.matcher(name);
    boolean sized = numbers.find();
    int size = sized ? Integer.parseInt(numbers.group(1)) : -1;
    if (name.equals("money")) {
      return finerThan(2);
    }
    if (sized && type.kind() == Kind.DECIMAL) {
      return finerThan(Integer.parseInt(requireNonNullElse(numbers.group(2), "0")));
    }
    if (sized && type.kind() == Kind.TEXT) {
      // PostgreSQL refuses too long a text by itself, unless the excess is spaces.
      return text -> text.endsWith(" ") && text.codePointCount(0, text.length()) > size;
    }
    if (name.matches("(timestamp|time|interval)\\b.*")) {
      return text -> {
        Matcher fraction = FRACTION.matcher(text);
        return fraction.find() && fraction.group(1).length() > (sized ? size : FINEST_TIME);
      };
    }
    return text -> false;
  }

  private static Predicate<String> finerThan(int scale) {
    return text -> {
      if (!Decimals.isNumber(text)) {
        return false;
      }
      BigDecimal number = Decimals.parse(text);
      return number.signum() != 0 && number.stripTrailingZeros().scale() > scale;
    };
  }
}
