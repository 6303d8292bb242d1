package dev.highwater.jdbc.internal;

import dev.highwater.Position;
import dev.highwater.TableSchema;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a target table can differ from its source although every change has been applied. It
 * decides, and does no I/O.
 *
 * @param leftOut source columns that the table lacked when it was taken over
 * @param absent mirrored columns that the last backfill lacked, whose values are therefore old
 * @param recalled such columns that have had their backfill. A parked change can bring an old shape
 *     again and again, so they get no other until a backfill has had them
 * @param copiedAt the snapshot of the backfill that {@code absent} comes from
 * @param tampered whether the target itself may have changed rows
 */
record Gaps(
    List<String> leftOut,
    List<String> absent,
    List<String> recalled,
    Position copiedAt,
    boolean tampered) {
  static Gaps leavingOut(List<String> columns) {
    return new Gaps(columns, List.of(), List.of(), Position.START, false);
  }

  /** Returns the gaps that remain after a backfill which begins now. */
  Gaps afterRenewal(TableShape shape, @Nullable TableSchema schema) {
    List<String> back =
        absent.stream().filter(name -> schema != null && schema.indexOf(name) >= 0).toList();
    return new Gaps(
        leftOut.stream().filter(name -> !shape.has(name)).toList(),
        absent.stream().filter(name -> !back.contains(name)).toList(),
        Stream.concat(recalled.stream(), back.stream()).toList(),
        copiedAt,
        false);
  }

  /** Whether a backfill would now close one. */
  boolean callForRenewal(TableShape shape, @Nullable TableSchema schema) {
    return !equals(afterRenewal(shape, schema));
  }

  /** Takes the mirrored columns that a backfill's rows lack. */
  Gaps afterCopy(List<String> lacked, Position snapshot) {
    return new Gaps(
        leftOut,
        lacked.stream().filter(name -> !recalled.contains(name)).toList(),
        lacked.stream().filter(recalled::contains).toList(),
        snapshot,
        tampered);
  }
}
