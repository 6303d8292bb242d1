package dev.highwater.cli.verify;

import dev.highwater.Key;
import dev.highwater.cli.verify.Pair.Reading;
import dev.highwater.spi.MirroredTable.Mend;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Mends rows, and believes only a new reading of them. */
record Repair(Pair pair) {
  /** An order is void if a floor rose since its reading, and one row may be in another's way. */
  private static final int ATTEMPTS = 3;

  /** Returns why, for each row that still differs. */
  Map<Key, String> mend(List<Reading> rows) {
    Map<Key, String> failures = new HashMap<>();
    List<Key> keys = rows.stream().map(Reading::key).toList();
    List<Reading> due = rows;
    for (int attempt = 0; attempt < ATTEMPTS && !due.isEmpty(); attempt++) {
      Map<Key, String> refused =
          pair.target.mend(
              due.stream()
                  .filter(row -> !row.isTaken())
                  .map(row -> new Mend(row.key(), row.state(), row.row()))
                  .toList());
      List<Reading> after = pair.read(keys);
      List<Key> leftKeys = new ArrayList<>();
      List<Reading> left = new ArrayList<>();
      failures.clear();
      for (int i = 0; i < due.size(); i++) {
        if (!isMended(due.get(i), after.get(i))) {
          leftKeys.add(keys.get(i));
          left.add(after.get(i));
          failures.put(keys.get(i), refused.getOrDefault(due.get(i).key(), cause(after.get(i))));
        }
      }
      keys = leftKeys;
      due = left;
    }
    return failures;
  }

  /** A streamed change that came in between has written the whole row, or removed it. */
  private static boolean isMended(Reading before, Reading after) {
    return after.look().isEqual()
        || after.look().target() == before.look().source()
        || (!after.isTaken() && after.state().lastChange().isAfter(before.state().mendedVersion()));
  }

  private static String cause(Reading row) {
    return row.isTaken()
        ? "The target takes this key for another row's. Give its key columns a collation or type that tells them apart."
        : "The target does not keep the row as it is written. Look for a generated column, a trigger or another writer.";
  }
}
