package dev.highwater.cli.verify;

import dev.highwater.Row;
import dev.highwater.TableSchema;
import dev.highwater.spi.MirroredTable;
import dev.highwater.spi.MirroredTable.Column;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Says whether rows of one table are the same on both sides. It does no I/O. */
final class Comparison {
  /** The digest of no row. */
  static final long ABSENT = 0;

  /** About what the heap needs for a text beyond its characters. */
  private static final int TEXT_OVERHEAD = 48;

  private static final long ODD = 0x9E3779B97F4A7C15L;

  private final TableSchema schema;
  private final MirroredTable target;
  private final Column[] columns;
  private final Column[] key;

  /** Two rows that share a digest in one run do not in the next. */
  private final long seed = ThreadLocalRandom.current().nextLong();

  Comparison(TableSchema schema, MirroredTable target) {
    this.schema = schema;
    this.target = target;
    List<String> matchedBy = schema.isAppendOnly() ? List.of() : schema.key();
    this.columns =
        target.columns().stream()
            .filter(column -> !schema.isAppendOnly() || !name(column).equals(TableSchema.ROW_ID))
            .toArray(Column[]::new);
    this.key =
        matchedBy.stream()
            .flatMap(name -> target.columns().stream().filter(column -> name(column).equals(name)))
            .toArray(Column[]::new);
  }

  private String name(Column column) {
    return schema.fields().get(column.field()).name();
  }

  /** Returns the texts that the target should hold of a source's row. */
  @Nullable String[] expected(Row row) {
    @Nullable String[] texts = new String[schema.fields().size()];
    for (Column column : columns) {
      Object value = row.value(column.field());
      texts[column.field()] = value == null ? null : target.expected(column.field(), value);
    }
    return texts;
  }

  List<Object> keyOf(Row row) {
    Object[] values = new Object[key.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = Objects.requireNonNull(row.value(key[i].field()));
    }
    return Arrays.asList(values);
  }

  /** Returns a text that two keys share exactly if they are the same. */
  String identity(List<Object> values) {
    if (key.length == 1) {
      return identity(0, values);
    }
    StringBuilder identity = new StringBuilder();
    for (int i = 0; i < key.length; i++) {
      String part = identity(i, values);
      identity.append(part.length()).append(':').append(part);
    }
    return identity.toString();
  }

  private String identity(int part, List<Object> values) {
    return String.valueOf(form(key[part], target.expected(key[part].field(), values.get(part))));
  }

  /** Every character, its place and its column count, and NULL is not the empty text. */
  long digest(@Nullable String @Nullable [] texts) {
    if (texts == null) {
      return ABSENT;
    }
    long digest = seed;
    for (Column column : columns) {
      String form = form(column, texts[column.field()]);
      digest = form == null ? mix(digest, -1) : hash(digest, form);
    }
    return digest == ABSENT ? 1 : digest;
  }

  /** Takes four characters a step, since each step must wait for the one before. */
  static long hash(long seed, String text) {
    long hash = mix(seed, text.length());
    int i = 0;
    for (; i + 4 <= text.length(); i += 4) {
      hash =
          mix(
              hash,
              text.charAt(i)
                  | ((long) text.charAt(i + 1) << 16)
                  | ((long) text.charAt(i + 2) << 32)
                  | ((long) text.charAt(i + 3) << 48));
    }
    for (; i < text.length(); i++) {
      hash = mix(hash, text.charAt(i));
    }
    return hash;
  }

  /** The high half of the product carries a change of any bit to all others. */
  private static long mix(long hash, long value) {
    long word = hash ^ value;
    return (word * ODD) ^ Math.multiplyHigh(word, ODD);
  }

  /** Returns the names of the columns that differ. */
  List<String> differing(@Nullable String[] one, @Nullable String[] other) {
    return Arrays.stream(columns)
        .filter(
            column ->
                !Objects.equals(
                    form(column, one[column.field()]), form(column, other[column.field()])))
        .map(this::name)
        .toList();
  }

  private static @Nullable String form(Column column, @Nullable String text) {
    return text == null ? null : Forms.of(column.likeness(), text);
  }

  /** Estimates the memory that a row takes. */
  static long weight(@Nullable String[] texts) {
    long weight = (long) TEXT_OVERHEAD * texts.length;
    for (String text : texts) {
      weight += text == null ? 0 : text.length();
    }
    return weight;
  }
}
