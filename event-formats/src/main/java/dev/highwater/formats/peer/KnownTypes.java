package dev.highwater.formats.peer;

import static java.util.Objects.requireNonNullElse;

import dev.highwater.ColumnType;
import dev.highwater.ColumnType.Kind;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.formats.peer.JsonTree.Digits;
import dev.highwater.spi.KnownTable;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads Debezium's values that come with no schema, as the consumer's own types. */
record KnownTypes(KnownTable table, Database database, Producer producer) {
  private static final Pattern SIZE = Pattern.compile("\\((\\d{1,9})(?:, ?(-?\\d{1,4}))?\\)");
  private static final Pattern WORD =
      Pattern.compile("(\\w++)(?:\\(.*| .*|\\[])?\\z", Pattern.DOTALL);

  /** Stands for a column that no handler's record lists. */
  private static final Codec AS_SHOWN = Codec.of(Kind.TEXT, "String", JsonTree::shown);

  /** Whether two spellings name the same column in this table. */
  static boolean isSame(KnownTable table, String a, String b) {
    return switch (table.dialect()) {
      case "postgresql" -> a.equals(b);
      case KnownTable.HANDLERS -> a.replace("_", "").equalsIgnoreCase(b.replace("_", ""));
      default -> a.equalsIgnoreCase(b);
    };
  }

  static Optional<ColumnType> typeOf(KnownTable table, String column) {
    return table.fields().stream()
        .filter(field -> field.name().equals(column))
        .findFirst()
        .or(
            () ->
                table.fields().stream()
                    .filter(field -> isSame(table, field.name(), column))
                    .findFirst())
        .map(TableSchema.Field::type);
  }

  static KnownTable require(TableName table, Optional<KnownTable> known)
      throws UnknownColumnsException {
    return known.orElseThrow(
        () ->
            new UnknownColumnsException(
                "The messages of "
                    + table
                    + " carry no types, and the target has no such table to take them from.\nCreate the table in the target, or have the producer send schemas (schemas.enable=true)."));
  }

  static UnknownColumnsException lacking(TableName table, String column) {
    return new UnknownColumnsException(
        "The messages of "
            + table
            + " carry no types, and the target's table lacks their column "
            + column
            + ".\nAdd the column to the target, or have the producer send schemas (schemas.enable=true).");
  }

  private boolean isHandlers() {
    return table.dialect().equals(KnownTable.HANDLERS);
  }

  boolean covers(String column) {
    return isHandlers() || typeOf(table, column).isPresent();
  }

  Optional<Codec> of(String column, boolean showsArray) {
    return typeOf(table, column)
        .map(type -> new Codec(type, reader(type)))
        .or(
            () ->
                Optional.of(showsArray ? AS_SHOWN.asArray() : AS_SHOWN)
                    .filter(unused -> isHandlers()));
  }

  private Function<Object, String> reader(ColumnType type) {
    Matcher numbers = SIZE.matcher(type.nativeName());
    boolean sized = numbers.find();
    int size = sized ? Integer.parseInt(numbers.group(1)) : -1;
    int scale =
        sized
            ? Integer.parseInt(requireNonNullElse(numbers.group(2), "0"))
            : type.nativeName().startsWith("bigint") ? 0 : Decimals.ANY_SCALE;
    int usualDigits = isHandlers() ? -1 : table.dialect().equals("mysql") ? 0 : 6;
    TimeUnits units =
        new TimeUnits(producer.choice(Producer.TIMES), database, sized ? size : usualDigits);
    String binaries = producer.choice(Producer.BINARIES);
    return switch (type.kind()) {
      case BOOLEAN -> Literals::bool;
      case INT16, INT32, INT64 -> this::whole;
      case FLOAT32, FLOAT64 ->
          value ->
              Decimals.unrounded(
                  value instanceof Digits ? value : decimal(value, Decimals.ANY_SCALE),
                  type.kind());
      case DECIMAL ->
          value ->
              // No decimal.handling.mode makes digits of MySQL's BIGINT UNSIGNED, and its scale is
              // known.
              database == Database.MYSQL
                      && type.nativeName().startsWith("bigint")
                      && value instanceof String
                  ? Decimals.unscaled(value, 0).toPlainString()
                  : decimal(value, scale);
      case TEXT, JSON -> JsonTree::shown;
      case BYTES ->
          value ->
              value instanceof Map
                  ? Binaries.mySqlGeometry(value)
                  : Binaries.inMode(value, binaries);
      case UUID -> Literals::uuid;
      case DATE -> Times::date;
      case TIME -> value -> Times.timeOfDay(elapsed(value, units));
      case TIMESTAMP ->
          value -> value instanceof Digits ? counted(value, units) : Times.timestamp(value);
      case TIMESTAMP_TZ ->
          value ->
              value instanceof Digits ? Times.inUtc(counted(value, units)) : Times.instant(value);
      case OTHER -> other(type.nativeName(), size, units);
    };
  }

  private Function<Object, String> other(String name, int size, TimeUnits units) {
    Matcher word = WORD.matcher(name.substring(name.lastIndexOf('.') + 1));
    return switch (word.matches() ? word.group(1) : "") {
      case "bit" ->
          value -> Binaries.bits(value, name.contains("varying") ? -1 : Math.max(1, size));
      case "time" ->
          name.contains("with time zone")
              ? Times::zonedTime
              : value -> Times.clock(elapsed(value, units));
      case "OffsetTime" -> Times::zonedTime;
      case "interval", "Duration", "Period" -> value -> interval(value, units);
      case "money" -> value -> decimal(value, 2);
      case "point" -> Literals::point;
      case "geometry", "geography" -> Binaries::postgisGeometry;
      case "hstore" -> Literals::hstore;
      case "vector", "halfvec" -> Literals::vector;
      case "sparsevec" -> Literals::sparseVector;
      default -> JsonTree::shown;
    };
  }

  /** MySQL's TIME is kept as an interval. */
  private String interval(Object value, TimeUnits units) {
    if (value instanceof String text && text.startsWith("P")) {
      return Times.interval(text);
    }
    return database == Database.MYSQL || value instanceof String
        ? Times.clock(elapsed(value, units))
        : Times.microInterval(value, producer);
  }

  private static String counted(Object value, TimeUnits units) {
    long count = Decimals.whole(value);
    return Times.timestamp(count, units.ofTimestamp(count));
  }

  private static Duration elapsed(Object value, TimeUnits units) {
    if (value instanceof String) {
      return Times.elapsed(value);
    }
    long count = Decimals.whole(value);
    return Duration.of(count, units.ofTime(count));
  }

  /** MySQL keeps booleans as numbers. */
  private String whole(Object value) {
    if (value instanceof Boolean set) {
      return set ? "1" : "0";
    }
    return Long.toString(Decimals.whole(value instanceof Digits ? value : decimal(value, 0)));
  }

  private String decimal(Object value, int scale) {
    String special = Decimals.special(value);
    if (special != null) {
      return special;
    }
    if (value instanceof Map) {
      return Decimals.text(Decimals.variable(value), scale);
    }
    String mode = producer.choice(Producer.DECIMALS);
    if (mode.equals("double") && value instanceof Digits) {
      // A double has no scale, and is written with a fraction even if it is whole.
      return Decimals.text(Decimals.parse(value).stripTrailingZeros(), scale);
    }
    // Four digits are valid Base64 too.
    if (!(value instanceof String text)
        || text.isEmpty()
        || !Binaries.isBase64(text)
        || (mode.equals("string") && Decimals.isNumber(text))) {
      return Decimals.text(Decimals.parse(value), scale);
    }
    if (mode.equals("precise") && scale != Decimals.ANY_SCALE) {
      return Decimals.unscaled(value, scale).toPlainString();
    }
    throw new Refusal(
        Decimals.isNumber(text) && mode.isEmpty()
            ? "its value could be digits or a decimal in Base64.\nDeclare the producer's decimal.handling.mode, or have it send schemas (schemas.enable=true)."
            : "it is a decimal in Base64, and the message has no schema to give its scale.\nSet the connector's decimal.handling.mode=string, or have it send schemas (schemas.enable=true). If the target's columns have exactly the source's scales, declare the producer's decimal.handling.mode as precise.");
  }
}
