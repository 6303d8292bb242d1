package dev.highwater.jdbc.internal.postgres;

import static java.util.stream.Collectors.joining;

import dev.highwater.ColumnType;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.jdbc.internal.MirrorOptions;
import dev.highwater.jdbc.internal.PostgresText;
import dev.highwater.jdbc.internal.UnfitRowException;
import java.time.YearMonth;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Refuses, or maps as the user has chosen, the values that MySQL holds and PostgreSQL cannot. */
final class ForeignValues {
  private static final Pattern DAY = Pattern.compile("(\\d{4})-(\\d\\d)-(\\d\\d)");
  private static final Pattern JSON_ESCAPE = Pattern.compile("\\\\(?:u0000|.)");
  private static final List<String> HOLD_ONE_BIT = List.of("bit", "varbit", "int2", "int4", "int8");
  private static final String JSON_NUL = "\\u0000";

  private final MirrorOptions options;
  private final boolean inferred;

  /** Takes whether the source's types are {@linkplain TableSchema#isInferred inferred}. */
  ForeignValues(MirrorOptions options, boolean inferred) {
    this.options = options;
    this.inferred = inferred;
  }

  /** Returns the text to write. A key is never mapped, since that could merge rows. */
  @Nullable String text(TableName table, TableLayout.Slot slot, boolean inKey, String value) {
    ColumnType.Kind kind = slot.type().kind();
    if (kind == ColumnType.Kind.BOOLEAN && HOLD_ONE_BIT.contains(slot.column().base())) {
      // Debezium calls a BIT(1) a boolean.
      return value.equals("true") ? "1" : value.equals("false") ? "0" : value;
    }
    if (inferred && kind == ColumnType.Kind.TEXT && slot.column().base().equals("bytea")) {
      throw UnfitRowException.ofEncodedBytes(table, slot.column().name());
    }
    boolean dated =
        kind == ColumnType.Kind.DATE
            || kind == ColumnType.Kind.TIMESTAMP
            || kind == ColumnType.Kind.TIMESTAMP_TZ;
    if (dated && isNoDay(value)) {
      if (List.of("text", "varchar").contains(slot.column().base())) {
        return value;
      }
      if (inKey || !options.has(MirrorOptions.Flag.ZERO_DATES_AS_NULL)) {
        throw refusal(
            table,
            slot,
            inKey,
            "the date " + value.substring(0, 10),
            "To write NULL instead, set target.zero-dates: null, or call JdbcSink.zeroDatesAsNull().");
      }
      return null;
    }
    boolean escaped = kind == ColumnType.Kind.JSON && slot.column().base().equals("jsonb");
    if (escaped ? !hasEscapedNul(value) : value.indexOf('\0') < 0) {
      return PostgresText.of(kind, value);
    }
    String replacement = options.nulReplacement();
    if (inKey || replacement == null) {
      throw refusal(
          table,
          slot,
          inKey,
          "a NUL character",
          "To write other text or none instead, set target.nul-replacement, or call JdbcSink.nulReplacement().");
    }
    if (!escaped) {
      return value.replace("\0", replacement);
    }
    String inJson =
        replacement
            .chars()
            .mapToObj(unit -> String.format(Locale.ROOT, "\\u%04x", unit))
            .collect(joining());
    return JSON_ESCAPE
        .matcher(value)
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(
                    escape.group().equals(JSON_NUL) ? inJson : escape.group()));
  }

  private static boolean hasEscapedNul(String json) {
    return json.contains(JSON_NUL)
        && JSON_ESCAPE.matcher(json).results().anyMatch(escape -> escape.group().equals(JSON_NUL));
  }

  private static boolean isNoDay(String value) {
    Matcher day = DAY.matcher(value);
    if (!day.lookingAt()) {
      return false;
    }
    int month = Integer.parseInt(day.group(2));
    return month < 1
        || month > 12
        || !YearMonth.of(Integer.parseInt(day.group(1)), month)
            .isValidDay(Integer.parseInt(day.group(3)));
  }

  private static UnfitRowException refusal(
      TableName table, TableLayout.Slot slot, boolean inKey, String what, String setting) {
    return new UnfitRowException(
        "PostgreSQL cannot hold "
            + what
            + " in "
            + table
            + "."
            + slot.column().name()
            + ". "
            + (inKey
                ? "No setting maps a key, since rows could merge. Change the value in the source."
                : setting));
  }
}
