package dev.highwater.formats.peer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.highwater.ColumnType;
import dev.highwater.ColumnType.Kind;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads Canal's values, which are all strings. */
record CanalTypes(Producer producer) {
  private static final Pattern DAY = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");
  private static final Pattern MOMENT = Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)[ T](.*)");
  private static final int LONGEST_BINARY = 255;

  /** Whether the values are clock readings in a zone that nobody has named. */
  private boolean lacksZone(MySqlType type) {
    return type.base().equals("timestamp") && producer.zone().isEmpty();
  }

  /** Takes the consumer's type for the column, where it has one and {@link #lacksZone}. */
  Codec of(MySqlType type, Optional<ColumnType> known) {
    if (lacksZone(type) && known.filter(own -> own.kind() == Kind.TIMESTAMP_TZ).isEmpty()) {
      return of(new MySqlType("datetime", type.size(), -1, false, ""), known);
    }
    Function<String, String> reader = reader(type);
    return new Codec(type.published(), value -> reader.apply(JsonTree.shown(value)));
  }

  /** For a message without {@code mysqlType}. */
  Codec of(ColumnType known) {
    Function<String, String> reader = reader(known.kind(), Decimals.ANY_SCALE);
    return new Codec(known, value -> reader.apply(JsonTree.shown(value)));
  }

  private Function<String, String> reader(MySqlType type) {
    if (type.published().kind() == Kind.OTHER && !Set.of("bit", "time").contains(type.base())) {
      return text -> {
        throw new Refusal(
            "its mysqlType is none that Highwater reads.\nLeave the column out with canal.instance.filter.black.field.");
      };
    }
    List<String> labels = type.isLabelled() ? type.members() : List.of();
    return switch (type.base()) {
      case "enum" -> text -> label(labels, Decimals.whole(text));
      case "set" -> text -> members(labels, Decimals.parse(text).toBigIntegerExact());
      case "bit" -> text -> Binaries.bits(Decimals.parse(text).toBigIntegerExact(), type.size());
      case "time" -> text -> Times.clock(Times.elapsed(text));
      // The binlog leaves out the zero bytes that pad a BINARY.
      case "binary" -> text -> bytes(text, Math.min(type.size(), LONGEST_BINARY));
      default ->
          reader(type.published().kind(), type.scale() < 0 ? Decimals.ANY_SCALE : type.scale());
    };
  }

  private Function<String, String> reader(Kind kind, int scale) {
    return switch (kind) {
      case BOOLEAN -> Literals::bool;
      case INT16, INT32, INT64 -> text -> Long.toString(Decimals.whole(text));
      case FLOAT32, FLOAT64 -> text -> Decimals.unrounded(text, kind);
      case DECIMAL -> text -> Decimals.text(Decimals.parse(text), scale);
      case BYTES -> text -> bytes(text, 0);
      case UUID -> Literals::uuid;
      case DATE -> CanalTypes::date;
      case TIME -> text -> Times.timeOfDay(Times.elapsed(text));
      case TIMESTAMP -> CanalTypes::dateTime;
      case TIMESTAMP_TZ -> this::instant;
      case TEXT, JSON, OTHER -> text -> text;
    };
  }

  /** Index 0 is what a lax sql_mode stores for a value that is no label. */
  private static String label(List<String> labels, long index) {
    if (index < 0 || index > labels.size()) {
      throw new Refusal(
          "its value is the number of a label that mysqlType does not list.\nHave Canal track the table's DDL (canal.instance.tsdb.enable=true).");
    }
    return index == 0 ? "" : labels.get((int) index - 1);
  }

  /** A SET's 64th member makes the mask negative. */
  private static String members(List<String> labels, BigInteger mask) {
    if (mask.bitLength() > Long.SIZE) {
      throw new Refusal("its value is not the mask of a SET.");
    }
    StringJoiner members = new StringJoiner(",");
    for (long rest = mask.longValue(); rest != 0; rest &= rest - 1) {
      members.add(label(labels, Long.numberOfTrailingZeros(rest) + 1L));
    }
    return members.toString();
  }

  private static String bytes(String text, int least) {
    if (text.chars().anyMatch(unit -> unit > 0xff)) {
      throw new Refusal("its value is not bytes in ISO-8859-1.");
    }
    return Binaries.text(Arrays.copyOf(text.getBytes(ISO_8859_1), Math.max(least, text.length())));
  }

  /** MySQL's zero dates pass, for the sink to keep or refuse. */
  private static String date(String text) {
    if (!DAY.matcher(text).matches()) {
      throw new Refusal("its value is not a date.");
    }
    return text;
  }

  private static String dateTime(String text) {
    Matcher parts = MOMENT.matcher(text);
    if (!parts.matches()) {
      throw new Refusal("its value is not a date and a time.");
    }
    return parts.group(1) + "T" + Times.timeOfDay(Times.elapsed(parts.group(2)));
  }

  private String instant(String text) {
    String local = dateTime(text);
    if (local.startsWith("0000-00-00")) {
      return Times.inUtc(local);
    }
    ZoneId zone =
        producer
            .zone()
            .orElseThrow(
                () ->
                    new Refusal(
                        "Canal writes a TIMESTAMP in its own JVM's time zone, which the message does not name.\nDeclare that zone as the producer's canal.timezone."));
    LocalDateTime time = LocalDateTime.parse(local);
    List<ZoneOffset> offsets = zone.getRules().getValidOffsets(time);
    if (offsets.size() != 1) {
      throw new Refusal(
          "its time occurs twice or never in "
              + zone
              + ", as the clocks change.\nRun Canal with -Duser.timezone=UTC, and declare that as the producer's canal.timezone.");
    }
    return Times.inUtc(Times.timestamp(time.minusSeconds(offsets.get(0).getTotalSeconds())));
  }
}
