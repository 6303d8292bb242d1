package dev.highwater.runtime.internal.binding;

import dev.highwater.Change;
import dev.highwater.Operation;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TablePattern;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A checked handler: which changes it takes, in what form, and how it is called. */
public record HandlerSpec(
    String name,
    List<TablePattern> tables,
    Set<Operation> operations,
    List<String> whenChanged,
    Shape shape,
    Set<Flag> flags,
    Function<Row, ?> binder,
    Body body) {

  /** What a call is given. */
  public enum Shape {
    ONE,
    BATCH,
    NOTICE
  }

  /** The settings that are on or off. */
  public enum Flag {
    TAKES_CONNECTION,
    PARKS,
    OR_UNKNOWN,
    NAMED
  }

  /** The user's code. */
  public interface Body {
    void call(Object argument, @Nullable Connection transaction) throws Exception;
  }

  /**
   * Numbers handlers whose default names are alike. Parked changes are found by name, so those must
   * be chosen.
   */
  public static List<HandlerSpec> withDistinctNames(List<HandlerSpec> handlers) {
    Map<String, List<HandlerSpec>> byName = new HashMap<>();
    List<HandlerSpec> distinct = new ArrayList<>();
    for (HandlerSpec handler : handlers) {
      List<HandlerSpec> alike = byName.computeIfAbsent(handler.name, unused -> new ArrayList<>());
      alike.add(handler);
      if (alike.size() > 1
          && alike.stream().anyMatch(other -> other.has(Flag.NAMED) || other.has(Flag.PARKS))) {
        throw new IllegalStateException(
            "Two handlers are named " + handler.name + ". Give each a name of its own.");
      }
      String name = alike.size() == 1 ? handler.name : handler.name + " #" + alike.size();
      distinct.add(
          new HandlerSpec(
              name,
              handler.tables,
              handler.operations,
              handler.whenChanged,
              handler.shape,
              handler.flags,
              handler.binder,
              handler.body));
    }
    return List.copyOf(distinct);
  }

  public HandlerSpec withBody(Body other) {
    return new HandlerSpec(name, tables, operations, whenChanged, shape, flags, binder, other);
  }

  public boolean has(Flag flag) {
    return flags.contains(flag);
  }

  public boolean covers(TableName table) {
    return TablePattern.anyMatches(tables, table);
  }

  /** Whether it keeps a copy of rows, and so needs whole backfills. */
  public boolean needsCopies() {
    return operations.contains(Operation.BACKFILL);
  }

  /** Whether the change is of its tables and operations. */
  public boolean takes(Change<Row> change) {
    return operations.contains(change.operation()) && covers(change.table());
  }

  /** Returns the columns of {@code whenChanged} that no member of its record or bean reads. */
  List<String> unreadWatchedColumns() {
    return binder instanceof RowBinder rows
        ? whenChanged.stream()
            .filter(column -> rows.members().stream().noneMatch(member -> member.reads(column)))
            .toList()
        : List.of();
  }

  /** Whether the change passes {@code whenChanged}. It fails if that cannot be told. */
  public boolean touchesWatchedColumn(Change<Row> change) {
    if (whenChanged.isEmpty() || !(change instanceof Change.Update<Row> update)) {
      return true;
    }
    Row after = update.row();
    boolean touched = false;
    for (String column : whenChanged) {
      if (!after.isUnchanged(column) && !after.readLater().contains(column)) {
        int index = after.schema().indexOf(column);
        touched |=
            update
                .before()
                .map(before -> !Objects.equals(before.value(index), after.value(index)))
                .orElseGet(() -> unknown(change));
      }
    }
    return touched;
  }

  private boolean unknown(Change<Row> change) {
    if (!has(Flag.OR_UNKNOWN)) {
      throw new IllegalStateException(
          "The source did not log the old row, so nobody can tell whether "
              + String.join(" or ", whenChanged)
              + " changed. Set REPLICA IDENTITY FULL on "
              + change.table()
              + ". To pass the updates that were logged without it, set orUnknown on the handler.");
    }
    return true;
  }
}
