package dev.highwater.formats.peer;

import dev.highwater.ColumnType.Kind;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The type of each field of a Connect schema, under the names of the source's database. */
record ConnectTypes(Database database, Producer producer) {
  private static final Pattern CONNECT =
      Pattern.compile(
          "(?:org\\.apache\\.kafka\\.connect\\.data|io\\.openmessaging\\.connector\\.api\\.data\\.logical)\\.");
  private static final Pattern DEBEZIUM =
      Pattern.compile("io\\.debezium\\.(?:time|data(?:\\.geometry|\\.vector)?)\\.");

  Codec of(ConnectSchema field) {
    return new SourceTypes(database, producer).refine(field, shown(field));
  }

  private Codec shown(ConnectSchema field) {
    Matcher connect = CONNECT.matcher(field.name());
    Matcher debezium = DEBEZIUM.matcher(field.name());
    String logical =
        connect.lookingAt()
            ? field.name().substring(connect.end())
            : debezium.lookingAt() ? field.name().substring(debezium.end()) : "";
    return switch (logical) {
      case "Decimal" -> decimal(field);
      case "VariableScaleDecimal" ->
          Codec.of(
              Kind.DECIMAL,
              database.pick("numeric", "decimal"),
              value -> Decimals.variable(value).toPlainString());
      case "Date", "IsoDate" -> Codec.of(Kind.DATE, "date", Times::date);
      case "Time" -> time(3, value -> Duration.ofMillis(Decimals.whole(value)));
      case "MicroTime" -> time(6, value -> Duration.of(Decimals.whole(value), ChronoUnit.MICROS));
      case "NanoTime" -> time(6, value -> Duration.ofNanos(Decimals.whole(value)));
      case "IsoTime" -> time(6, Times::elapsed);
      case "Timestamp" -> timestamp(3, counted(ChronoUnit.MILLIS));
      case "MicroTimestamp" -> timestamp(6, counted(ChronoUnit.MICROS));
      case "NanoTimestamp" -> timestamp(6, counted(ChronoUnit.NANOS));
      case "IsoTimestamp" -> timestamp(6, Times::timestamp);
      case "ZonedTimestamp" ->
          Codec.of(
              Kind.TIMESTAMP_TZ,
              database.pick("timestamp with time zone", "timestamp(6)"),
              Times::instant);
      case "ZonedTime" -> other("time with time zone", Times::zonedTime);
      case "MicroDuration" -> other("interval", value -> Times.microInterval(value, producer));
      case "NanoDuration" ->
          other("interval", value -> Times.clock(Duration.ofNanos(Decimals.whole(value))));
      case "Interval" -> other("interval", Times::interval);
      case "Year" -> whole(Kind.INT16, "smallint", "year");
      case "Bits" -> bits(field.number("length", -1));
      case "Json" -> Codec.of(Kind.JSON, database.pick("jsonb", "json"), JsonTree::shown);
      case "Uuid" -> Codec.of(Kind.UUID, "uuid", Literals::uuid);
      case "Enum" -> Codec.of(Kind.TEXT, database.pick("text", "enum"), ConnectTypes::string);
      case "Xml", "Ltree", "Tsvector" ->
          other(logical.toLowerCase(Locale.ROOT), ConnectTypes::string);
      case "Point" -> database.pick(other("point", Literals::point), mySqlGeometry("point"));
      case "Geometry", "Geography" ->
          database.pick(
              other(logical.toLowerCase(Locale.ROOT), Binaries::postgisGeometry),
              mySqlGeometry("geometry"));
      case "DoubleVector" -> other("vector", Literals::vector);
      case "FloatVector" -> other(database.pick("halfvec", "vector"), Literals::vector);
      case "SparseVector", "SparseDoubleVector" -> other("sparsevec", Literals::sparseVector);
      default ->
          field.name().startsWith("io.debezium.time.")
              ? unknown(
                  field,
                  "Set the connector's time.precision.mode=isostring, or leave it at its default.")
              : plain(field);
    };
  }

  private Codec plain(ConnectSchema field) {
    return switch (field.type()) {
      case "boolean" -> Codec.of(Kind.BOOLEAN, "boolean", Literals::bool);
      case "int8" -> whole(Kind.INT16, "smallint", "tinyint");
      case "int16" -> whole(Kind.INT16, "smallint", "smallint");
      case "int32" -> whole(Kind.INT32, "integer", "int");
      case "int64" -> whole(Kind.INT64, "bigint", "bigint");
      case "float", "float32" -> floating(Kind.FLOAT32, "real", "float");
      case "double", "float64" -> floating(Kind.FLOAT64, "double precision", "double");
      case "string" -> Codec.of(Kind.TEXT, database.pick("text", "longtext"), ConnectTypes::string);
      case "bytes" ->
          Codec.of(
              Kind.BYTES,
              database.pick("bytea", "longblob"),
              value -> Binaries.text(Binaries.base64(value)));
      case "map" -> other("hstore", Literals::hstore);
      case "array" -> {
        Codec element = shown(field.items());
        yield element.type().array() ? element : element.asArray();
      }
      default -> unknown(field, "Leave the column out with the connector's column.exclude.list.");
    };
  }

  /** A column that is always NULL does no harm. */
  private static Codec unknown(ConnectSchema field, String fix) {
    return other(
        "text",
        value -> {
          throw new Refusal(
              "Highwater does not read the type "
                  + (field.name().isEmpty() ? field.type() : field.name())
                  + ".\n"
                  + fix);
        });
  }

  private static String string(Object value) {
    return JsonTree.string(value, "its value");
  }

  private static Codec other(String name, Function<Object, String> reader) {
    return Codec.of(Kind.OTHER, name, reader);
  }

  private static Codec mySqlGeometry(String name) {
    return Codec.of(Kind.BYTES, name, Binaries::mySqlGeometry);
  }

  private Codec whole(Kind kind, String postgres, String mysql) {
    return Codec.of(
        kind, database.pick(postgres, mysql), value -> Long.toString(Decimals.whole(value)));
  }

  private Codec floating(Kind kind, String postgres, String mysql) {
    return Codec.of(kind, database.pick(postgres, mysql), value -> Decimals.floating(value, kind));
  }

  private Codec decimal(ConnectSchema field) {
    int scale = field.number("scale", Decimals.ANY_SCALE);
    int precision = field.number("connect.decimal.precision", 0);
    String name = database.pick("numeric", "decimal");
    if (precision > 0 && precision <= Decimals.MOST_DIGITS && scale >= 0 && scale <= precision) {
      name += "(" + precision + "," + scale + ")";
    } else if (database == Database.MYSQL && scale == 0 && precision == 0) {
      // The one decimal that the connector gives no precision.
      name = "bigint unsigned";
    }
    return Codec.of(
        Kind.DECIMAL,
        name,
        value -> {
          if (value instanceof String && scale == Decimals.ANY_SCALE) {
            throw new Refusal(
                "its schema gives a decimal in Base64 no scale.\nSet the connector's decimal.handling.mode=string.");
          }
          return Decimals.text(
              value instanceof String ? Decimals.unscaled(value, scale) : Decimals.parse(value),
              scale);
        });
  }

  private static Function<Object, String> counted(ChronoUnit unit) {
    return value -> Times.timestamp(Decimals.whole(value), unit);
  }

  private Codec timestamp(int digits, Function<Object, String> reader) {
    return Codec.of(
        Kind.TIMESTAMP,
        database.pick(withoutZone("timestamp", digits), "datetime(" + digits + ")"),
        reader);
  }

  private Codec time(int digits, Function<Object, Duration> reader) {
    return database.pick(
        Codec.of(Kind.TIME, withoutZone("time", digits), reader.andThen(Times::timeOfDay)),
        other("time(" + digits + ")", reader.andThen(Times::clock)));
  }

  private static String withoutZone(String type, int digits) {
    return type + (digits < 6 ? "(" + digits + ")" : "") + " without time zone";
  }

  private static Codec bits(int length) {
    boolean fixed = length > 0 && length <= Binaries.MOST_BITS;
    return other(
        fixed ? "bit(" + length + ")" : "bit varying",
        value -> Binaries.bits(value, fixed ? length : -1));
  }
}
