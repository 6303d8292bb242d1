package dev.highwater.formats.peer;

import dev.highwater.ColumnType;
import dev.highwater.ColumnType.Kind;
import dev.highwater.spi.NativeKinds;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Uses the source's own type, which a schema holds under {@code column.propagate.source.type}. */
record SourceTypes(Database database, Producer producer) {
  private static final String PARAMETER = "__debezium.source.column.";
  private static final int LONGEST_VARCHAR = 10_485_760;

  /** Those of PostgreSQL's types that Debezium passes on as their text. */
  private static final Set<String> PRINTED =
      Set.of(
          "inet",
          "cidr",
          "macaddr",
          "macaddr8",
          "citext",
          "int4range",
          "int8range",
          "numrange",
          "daterange",
          "tsrange",
          "tstzrange");

  /** Takes the field as its Connect type shows it. */
  Codec refine(ConnectSchema field, Codec shown) {
    String name = field.parameter(PARAMETER + "type").toLowerCase(Locale.ROOT);
    if (name.isEmpty()) {
      return shown;
    }
    int length = field.number(PARAMETER + "length", -1);
    int scale = field.number(PARAMETER + "scale", -1);
    boolean array = shown.type().array();
    Codec element =
        array
            ? Codec.of(
                shown.type().kind(), shown.type().nativeName().replace("[]", ""), shown.reader())
            : shown;
    Codec refined =
        database == Database.MYSQL
            ? mySql(name, length, scale, element)
            : postgres(array ? name.replaceFirst("^_", "") : name, length, scale, element);
    return array ? refined.asArray() : refined;
  }

  private Codec mySql(String name, int length, int scale, Codec shown) {
    MySqlType type = MySqlType.parse(name).sized(length, scale);
    if (type.base().equals("bigint") && type.unsigned() && shown.type().kind() == Kind.INT64) {
      // By default the connector lets large values wrap around.
      return new Codec(type.published(), value -> Long.toUnsignedString(Decimals.whole(value)));
    }
    if (type.base().equals("bit")) {
      return new Codec(type.published(), value -> Binaries.bits(value, Math.max(1, length)));
    }
    return type.isLabelled() || type.published().kind() == Kind.OTHER
        ? shown
        : as(type.published(), scale, shown);
  }

  private Codec postgres(String name, int length, int scale, Codec shown) {
    boolean bounded = length > 0 && length <= LONGEST_VARCHAR;
    String size = bounded ? "(" + length + ")" : "";
    return switch (name) {
      case "varchar" -> as(ColumnType.of(Kind.TEXT, "character varying" + size), scale, shown);
      case "bpchar" ->
          as(ColumnType.of(Kind.TEXT, bounded ? "character" + size : "text"), scale, shown);
      case "numeric", "money" -> {
        boolean fixed =
            length > 0 && length <= Decimals.MOST_DIGITS && scale >= 0 && scale <= length;
        yield as(
            ColumnType.of(
                Kind.DECIMAL, fixed ? "numeric(" + length + "," + scale + ")" : "numeric"),
            fixed ? scale : -1,
            shown);
      }
      case "json", "bytea" -> as(ColumnType.of(NativeKinds.ofPostgres(name), name), scale, shown);
      case "bit" ->
          Codec.of(Kind.OTHER, "bit" + size, value -> Binaries.bits(value, Math.max(1, length)));
      case "varbit" ->
          Codec.of(Kind.OTHER, "bit varying" + size, value -> Binaries.bits(value, -1));
      case "hstore" -> Codec.of(Kind.OTHER, name, Literals::hstore);
      default ->
          PRINTED.contains(name) && shown.type().kind() == Kind.TEXT
              ? Codec.of(Kind.OTHER, name, shown.reader())
              : shown;
    };
  }

  /** Keeps what the message shows where a converter has made the column something else. */
  private Codec as(ColumnType declared, int scale, Codec shown) {
    Kind from = shown.type().kind();
    Kind to = declared.kind();
    if (from == to || (isWhole(from) && isWhole(to))) {
      return new Codec(declared, shown.reader());
    }
    if (to == Kind.DECIMAL && (from == Kind.TEXT || from == Kind.FLOAT64)) {
      return new Codec(
          declared,
          value ->
              Optional.ofNullable(Decimals.special(value))
                  .orElseGet(
                      () ->
                          Decimals.text(
                              Decimals.parse(value), scale < 0 ? Decimals.ANY_SCALE : scale)));
    }
    if (to == Kind.FLOAT32 && from == Kind.FLOAT64) {
      return new Codec(declared, value -> Decimals.floating(value, to));
    }
    return to == Kind.BYTES && from == Kind.TEXT
        ? new Codec(declared, value -> Binaries.inMode(value, producer.choice(Producer.BINARIES)))
        : shown;
  }

  private static boolean isWhole(Kind kind) {
    return kind == Kind.INT16 || kind == Kind.INT32 || kind == Kind.INT64;
  }
}
