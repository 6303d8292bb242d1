package dev.highwater.runtime.internal;

import dev.highwater.TableName;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** What keeps a high-water mark where it is. */
sealed interface HoldUp {

  /** What many tables may have in common. */
  enum Cause {
    INCOMPLETE("is incomplete or still being copied.", "are incomplete or still being copied."),
    PARKED("is held back by a parked change.", "are held back by parked changes.");

    private static final int MOST_NAMED = 4;

    private final String ofOne;
    private final String ofMany;

    Cause(String ofOne, String ofMany) {
      this.ofOne = ofOne;
      this.ofMany = ofMany;
    }

    private String sentence(List<String> tables) {
      if (tables.size() == 1) {
        return tables.get(0) + " " + ofOne;
      }
      int named = Math.min(tables.size() - 1, MOST_NAMED);
      int others = tables.size() - named;
      String last = others == 1 ? tables.get(named) : others + " more tables";
      return String.join(", ", tables.subList(0, named)) + " and " + last + " " + ofMany;
    }
  }

  record OfTable(TableName table, Cause cause) implements HoldUp {}

  record Stated(String sentence) implements HoldUp {}

  /** Says each thing once, and in one sentence for all the tables of a cause. */
  static List<String> sentences(List<HoldUp> holdUps) {
    List<String> sentences = new ArrayList<>();
    Map<Cause, List<String>> tables = new EnumMap<>(Cause.class);
    for (HoldUp holdUp : holdUps.stream().distinct().toList()) {
      if (holdUp instanceof OfTable one) {
        tables
            .computeIfAbsent(one.cause(), unused -> new ArrayList<>())
            .add(one.table().toString());
      } else if (holdUp instanceof Stated stated) {
        sentences.add(stated.sentence());
      }
    }
    tables.forEach((cause, names) -> sentences.add(cause.sentence(names)));
    return sentences;
  }
}
