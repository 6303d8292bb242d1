package dev.highwater.jdbc.internal.mysql;

import dev.highwater.jdbc.internal.NativeType;
import java.util.List;
import java.util.Optional;

/** Which of MySQL's types hold all values of which others. */
final class MySqlWidening {
  private static final List<String> INTEGERS =
      List.of("tinyint", "smallint", "mediumint", "int", "bigint");
  private static final List<Integer> DIGITS = List.of(3, 5, 8, 10, 19);

  private MySqlWidening() {}

  /** See {@link dev.highwater.jdbc.internal.Ddl#widest}. */
  static Optional<String> widest(String a, String b) {
    NativeType first = NativeType.parse(a);
    NativeType second = NativeType.parse(b);
    if (a.equals(b) || holds(first, second)) {
      return Optional.of(a);
    }
    if (holds(second, first)) {
      return Optional.of(b);
    }
    if (isExact(first) && isExact(second)) {
      int scale = Math.max(first.scale(), second.scale());
      int digits = Math.max(wholeDigits(first), wholeDigits(second)) + scale;
      return INTEGERS.stream()
          .filter(
              type -> holds(NativeType.parse(type), first) && holds(NativeType.parse(type), second))
          .findFirst()
          .or(
              () ->
                  Optional.of("decimal(" + digits + "," + scale + ")")
                      .filter(unused -> digits <= 65));
    }
    if (MySqlTypes.isBinary(first) && MySqlTypes.isBinary(second)) {
      return Optional.of(
          "varbinary(" + Math.max(MySqlTypes.capacity(first), MySqlTypes.capacity(second)) + ")");
    }
    if (MySqlTypes.isText(first) && MySqlTypes.isText(second)) {
      return Optional.of("longtext");
    }
    return MySqlTypes.isGeometry(first) && MySqlTypes.isGeometry(second)
        ? Optional.of("geometry")
        : Optional.empty();
  }

  private static boolean holds(NativeType wide, NativeType narrow) {
    if (isExact(wide) && isExact(narrow)) {
      if (wide.unsigned() && !narrow.unsigned()) {
        return false;
      }
      if (wide.is("decimal")) {
        return wholeDigits(wide) >= wholeDigits(narrow) && wide.scale() >= narrow.scale();
      }
      int ranks = INTEGERS.indexOf(wide.word()) - INTEGERS.indexOf(narrow.word());
      return !narrow.is("decimal") && ranks >= (wide.unsigned() == narrow.unsigned() ? 0 : 1);
    }
    if (wide.is("tinyint") && narrow.is("bit")) {
      // Debezium calls a BIT(1) a boolean, which is kept as a TINYINT.
      return narrow.sizeOr(1) == 1;
    }
    if (MySqlTypes.isText(wide) && MySqlTypes.isText(narrow)) {
      long bytesEach = wide.size() < 0 && narrow.size() >= 0 ? 4 : 1;
      return MySqlTypes.capacity(wide) >= bytesEach * MySqlTypes.capacity(narrow);
    }
    if (MySqlTypes.isBinary(wide) && MySqlTypes.isBinary(narrow)) {
      return !wide.is("binary") && MySqlTypes.capacity(wide) >= MySqlTypes.capacity(narrow);
    }
    if (MySqlTypes.isGeometry(wide) && MySqlTypes.isGeometry(narrow)) {
      return wide.is("geometry")
          || (wide.word().endsWith("collection") && narrow.word().endsWith("collection"));
    }
    if (wide.is("datetime", "timestamp", "time", "bit")) {
      return wide.word().equals(narrow.word()) && wide.sizeOr(0) >= narrow.sizeOr(0);
    }
    return wide.is("double") && narrow.is("float", "double");
  }

  private static boolean isExact(NativeType type) {
    return type.is("decimal") || INTEGERS.contains(type.word());
  }

  private static int wholeDigits(NativeType type) {
    if (type.is("decimal")) {
      return type.size() - type.scale();
    }
    return type.is("bigint") && type.unsigned() ? 20 : DIGITS.get(INTEGERS.indexOf(type.word()));
  }
}
