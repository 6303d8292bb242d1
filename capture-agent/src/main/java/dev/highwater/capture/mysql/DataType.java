package dev.highwater.capture.mysql;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.highwater.ColumnType;
import dev.highwater.spi.NativeKinds;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column's type, whether the catalog or the schema history told of it.
 *
 * @param size the numbers in brackets, such as {@code 12,2}; empty if there are none that matter
 * @param labels those of an ENUM or a SET
 * @param charset that of text; empty for other types
 */
record DataType(String base, String size, boolean unsigned, List<String> labels, String charset) {
  /** Types that are read the same way. */
  enum Family {
    INTEGER,
    YEAR,
    DECIMAL,
    FLOAT,
    DOUBLE,
    BIT,
    ENUM,
    SET,
    TEXT,
    BYTES,
    JSON,
    UUID,
    DATE,
    DATETIME,
    TIMESTAMP,
    TIME,
    UNKNOWN
  }

  private static final Pattern WRITTEN =
      Pattern.compile("(\\w+)(?:\\((.*)\\))?((?: unsigned| zerofill)*)", Pattern.DOTALL);
  private static final Pattern LABEL =
      Pattern.compile("'((?:[^'\\\\]++|''|\\\\.)*+)'", Pattern.DOTALL);
  private static final Pattern ESCAPE = Pattern.compile("''|\\\\(.)", Pattern.DOTALL);
  private static final Map<String, String> ESCAPED =
      Map.of("0", "\0", "n", "\n", "r", "\r", "t", "\t", "b", "\b", "Z", "\032");

  /** Reads a type as information_schema's COLUMN_TYPE spells it. */
  static DataType parse(String columnType, @Nullable String charset) {
    Matcher parts = WRITTEN.matcher(columnType);
    if (!parts.matches()) {
      return new DataType(columnType, "", false, List.of(), "");
    }
    String base = parts.group(1).toLowerCase(Locale.ROOT).replace("geomcoll", "geometrycoll");
    String brackets = requireNonNullElse(parts.group(2), "");
    boolean unsigned = !parts.group(3).isEmpty();
    Family family = familyOf(base);
    boolean labelled = family == Family.ENUM || family == Family.SET;
    String size =
        switch (family) {
          case INTEGER -> base.equals("tinyint") && brackets.equals("1") && !unsigned ? "1" : "";
          case YEAR, ENUM, SET -> "";
          case DATETIME, TIMESTAMP, TIME -> brackets.equals("0") ? "" : brackets;
          default -> brackets;
        };
    return new DataType(
        base,
        size,
        unsigned,
        labelled ? LABEL.matcher(brackets).results().map(DataType::label).toList() : List.of(),
        family == Family.TEXT ? Charsets.canonical(requireNonNullElse(charset, "")) : "");
  }

  private static String label(MatchResult quoted) {
    return ESCAPE
        .matcher(quoted.group(1))
        .replaceAll(
            escape -> {
              String letter = requireNonNullElse(escape.group(1), "'");
              return Matcher.quoteReplacement(ESCAPED.getOrDefault(letter, letter));
            })
        .replaceFirst(" +\\z", "");
  }

  Family family() {
    return familyOf(base);
  }

  private static Family familyOf(String base) {
    return switch (base) {
      case "tinyint", "smallint", "mediumint", "int", "bigint" -> Family.INTEGER;
      case "year" -> Family.YEAR;
      case "decimal" -> Family.DECIMAL;
      case "float" -> Family.FLOAT;
      case "double" -> Family.DOUBLE;
      case "bit" -> Family.BIT;
      case "enum" -> Family.ENUM;
      case "set" -> Family.SET;
      case "char", "varchar", "tinytext", "text", "mediumtext", "longtext" -> Family.TEXT;
      case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob" -> Family.BYTES;
      case "geometry", "point", "linestring", "polygon", "geometrycollection" -> Family.BYTES;
      case "multipoint", "multilinestring", "multipolygon" -> Family.BYTES;
      case "json" -> Family.JSON;
      case "uuid" -> Family.UUID;
      case "date" -> Family.DATE;
      case "datetime" -> Family.DATETIME;
      case "timestamp" -> Family.TIMESTAMP;
      case "time" -> Family.TIME;
      default -> Family.UNKNOWN;
    };
  }

  boolean isReadable() {
    return family() != Family.UNKNOWN && (family() != Family.TEXT || Charsets.knows(charset));
  }

  /** Whether the binlog's bytes give the same value by both types. */
  boolean readsLike(DataType other) {
    boolean sized = base.equals("bit") || base.equals("binary") || other.base.equals("binary");
    return family() == other.family()
        && labels.equals(other.labels)
        && charset.equals(other.charset)
        && (!sized || (base.equals(other.base) && size.equals(other.size)))
        && (family() != Family.INTEGER || (base.equals(other.base) && unsigned == other.unsigned));
  }

  int integerBits() {
    return switch (base) {
      case "tinyint" -> 8;
      case "smallint" -> 16;
      case "mediumint" -> 24;
      case "int" -> 32;
      default -> 64;
    };
  }

  ColumnType published() {
    return ColumnType.of(NativeKinds.ofMySql(base, unsigned), toString());
  }

  /** Returns the native name, which is the same on every version of the server. */
  @Override
  public String toString() {
    String brackets =
        labels.isEmpty() ? size : labels.stream().map(DataType::quoted).collect(joining(","));
    return base + (brackets.isEmpty() ? "" : "(" + brackets + ")") + (unsigned ? " unsigned" : "");
  }

  private static String quoted(String label) {
    return "'"
        + label
            .replace("\\", "\\\\")
            .replace("'", "''")
            .replace("\0", "\\0")
            .replace("\n", "\\n")
            .replace("\r", "\\r")
        + "'";
  }
}
