package dev.highwater.runtime.internal.binding;

import dev.highwater.Operation;
import dev.highwater.Row;
import dev.highwater.TablePattern;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A handler's settings, from an annotation or a builder, and the rules that they must keep. */
public final class HandlerDraft {
  private static final Logger LOG = LoggerFactory.getLogger(HandlerDraft.class);
  private static final Set<Operation> STREAMED =
      EnumSet.complementOf(EnumSet.of(Operation.BACKFILL));

  private final List<String> tables;
  private final Set<HandlerSpec.Flag> flags = EnumSet.noneOf(HandlerSpec.Flag.class);
  private String name;
  private Class<?> rowType = Row.class;
  private Set<Operation> possible = EnumSet.allOf(Operation.class);
  private List<Operation> operations = List.of();
  private List<String> whenChanged = List.of();
  private boolean backfill;
  private final String label;

  /** Takes the name by which errors call the handler, which is also its default name. */
  public HandlerDraft(String label, List<String> tables) {
    this.label = label;
    this.name = label;
    this.tables = tables;
  }

  public void name(String name) {
    this.name = name;
    flags.add(HandlerSpec.Flag.NAMED);
  }

  public void rowType(Class<?> rowType) {
    this.rowType = rowType;
  }

  /** Limits it to the operations that its parameter can hold. */
  void possible(Set<Operation> possible) {
    this.possible = possible;
  }

  public HandlerDraft copy() {
    return limitedTo(possible);
  }

  /** Returns a copy that is limited to these operations, and leaves this draft as it is. */
  public HandlerDraft limitedTo(Set<Operation> possible) {
    HandlerDraft copy = new HandlerDraft(label, tables);
    copy.flags.addAll(flags);
    copy.name = name;
    copy.rowType = rowType;
    copy.possible = EnumSet.copyOf(possible);
    copy.operations = operations;
    copy.whenChanged = whenChanged;
    copy.backfill = backfill;
    return copy;
  }

  public void operations(List<Operation> operations) {
    this.operations = operations;
  }

  public void whenChanged(List<String> columns) {
    this.whenChanged = columns;
  }

  public void backfill(boolean backfill) {
    this.backfill = backfill;
  }

  public void flag(HandlerSpec.Flag flag, boolean on) {
    if (on) {
      flags.add(flag);
    } else {
      flags.remove(flag);
    }
  }

  public HandlerSpec finish(HandlerSpec.Shape shape, HandlerSpec.Body body) {
    try {
      require(!tables.isEmpty(), "it names no table. Name one, such as public.orders.");
      require(
          !name.isBlank() && name.chars().noneMatch(Character::isISOControl),
          "its name is blank or holds a control character.");
      Set<Operation> taken = shape == HandlerSpec.Shape.NOTICE ? noOperations() : takenOperations();
      require(
          whenChanged.isEmpty() || taken.contains(Operation.UPDATE),
          "whenChanged filters updates, but it takes none. Remove that, or take updates.");
      require(
          !whenChanged.isEmpty() || !flags.contains(HandlerSpec.Flag.OR_UNKNOWN),
          "orUnknown means nothing without whenChanged. Name the columns.");
      HandlerSpec handler =
          new HandlerSpec(
              name,
              tables.stream().map(TablePattern::parse).toList(),
              taken,
              whenChanged,
              shape,
              Set.copyOf(flags),
              RowBinder.to(rowType),
              body);
      // A row type need not have every column, so only the table can show that a name is wrong.
      for (String column : handler.unreadWatchedColumns()) {
        LOG.warn(
            "The handler {} watches the column {}, which no member of {} reads. Check its spelling: if the table has no such column, the first update fails.",
            label,
            column,
            rowType.getSimpleName());
      }
      return handler;
    } catch (IllegalArgumentException e) {
      throw refused(String.valueOf(e.getMessage()));
    }
  }

  IllegalArgumentException refused(String reason) {
    return new IllegalArgumentException("The handler " + label + " cannot be used: " + reason);
  }

  private Set<Operation> noOperations() {
    require(
        operations.isEmpty()
            && whenChanged.isEmpty()
            && !backfill
            && !flags.contains(HandlerSpec.Flag.PARKS),
        "it takes notices, for which only tables and a name can be set. Put the other settings on the handler of the changes.");
    return Set.of();
  }

  private Set<Operation> takenOperations() {
    Set<Operation> taken = EnumSet.noneOf(Operation.class);
    taken.addAll(
        operations.isEmpty()
            ? possible.stream()
                .filter(each -> STREAMED.contains(each) || possible.size() == 1)
                .toList()
            : operations);
    if (backfill) {
      taken.add(Operation.BACKFILL);
    }
    require(
        possible.containsAll(taken),
        "it asks for "
            + taken
            + ", but its parameter holds only "
            + possible
            + ". Declare the parameter as Change<T>.");
    return taken;
  }

  private static void require(boolean rule, String reason) {
    if (!rule) {
      throw new IllegalArgumentException(reason);
    }
  }
}
