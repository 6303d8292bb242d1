package dev.highwater.bigquery;

import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import dev.highwater.bigquery.Values.UnfitException;
import java.io.IOException;
import java.io.StringReader;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.HashSet;
import java.util.Set;

/** Lets through the documents that BigQuery's JSON type keeps as they are. */
final class ExactJson {
  private static final int DEEPEST_JSON = 500;
  private static final BigDecimal LEAST_INTEGER = BigDecimal.valueOf(Long.MIN_VALUE);
  private static final BigDecimal GREATEST_INTEGER = new BigDecimal("18446744073709551615");

  private ExactJson() {}

  /**
   * BigQuery would round a long number, and keep the first of two members where sources keep the
   * last.
   */
  static String checked(String text) throws UnfitException, IOException {
    JsonReader reader = new JsonReader(new StringReader(text));
    reader.setStrictness(Strictness.STRICT);
    reader.setNestingLimit(DEEPEST_JSON);
    check(reader);
    return text;
  }

  private static void check(JsonReader reader) throws UnfitException, IOException {
    switch (reader.peek()) {
      case BEGIN_ARRAY -> {
        reader.beginArray();
        while (reader.hasNext()) {
          check(reader);
        }
        reader.endArray();
      }
      case BEGIN_OBJECT -> {
        Set<String> names = new HashSet<>();
        reader.beginObject();
        while (reader.hasNext()) {
          if (!names.add(reader.nextName())) {
            throw new UnfitException("an object in it has two members of one name");
          }
          check(reader);
        }
        reader.endObject();
      }
      case NUMBER -> {
        if (!isKept(new BigDecimal(reader.nextString()))) {
          throw new UnfitException("a number in it would be rounded");
        }
      }
      default -> reader.skipValue();
    }
  }

  private static boolean isKept(BigDecimal number) {
    if (number.scale() == 0
        && number.compareTo(LEAST_INTEGER) >= 0
        && number.compareTo(GREATEST_INTEGER) <= 0) {
      return true;
    }
    double nearest = number.doubleValue();
    return Double.isFinite(nearest)
        && new BigDecimal(nearest)
                .round(new MathContext(Math.min(17, number.stripTrailingZeros().precision())))
                .compareTo(number)
            == 0;
  }
}
