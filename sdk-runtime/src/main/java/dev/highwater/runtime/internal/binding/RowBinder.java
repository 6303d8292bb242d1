package dev.highwater.runtime.internal.binding;

import dev.highwater.Row;
import dev.highwater.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes a user's object of each row. A member never gets a value that the row does not have. */
final class RowBinder implements Function<Row, Object> {
  private record Source(int index, ValueReader reader) {}

  private final Class<?> type;
  private final RowShape shape;
  private final Map<TableSchema, List<Source>> bySchema = new ConcurrentHashMap<>();

  private RowBinder(Class<?> type) {
    this.type = type;
    this.shape = RowShape.of(type);
  }

  static Function<Row, ?> to(Class<?> type) {
    return type == Row.class ? Function.identity() : new RowBinder(type);
  }

  List<RowShape.Member> members() {
    return shape.members();
  }

  @Override
  public Object apply(Row row) {
    List<Source> sources = bySchema.computeIfAbsent(row.schema(), this::match);
    @Nullable Object[] values = new Object[sources.size()];
    for (int i = 0; i < values.length; i++) {
      Source source = sources.get(i);
      try {
        values[i] = source.reader().read(row.value(source.index()));
      } catch (IllegalArgumentException e) {
        throw unreadable(shape.members().get(i), row.schema(), source.index(), e);
      }
    }
    try {
      return shape.factory().create(values);
    } catch (ReflectiveOperationException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw new IllegalArgumentException(
          type.getSimpleName() + " refuses the row: " + cause, cause);
    }
  }

  private List<Source> match(TableSchema schema) {
    List<Source> sources = new ArrayList<>();
    for (RowShape.Member member : shape.members()) {
      int index = columnOf(member, schema);
      try {
        sources.add(
            new Source(index, ValueReader.of(member.type(), schema.fields().get(index).type())));
      } catch (IllegalArgumentException e) {
        throw unreadable(member, schema, index, e);
      }
    }
    return sources;
  }

  private int columnOf(RowShape.Member member, TableSchema schema) {
    String named = member.column();
    int exact = schema.indexOf(named == null ? member.name() : named);
    if (exact >= 0) {
      return exact;
    }
    List<String> alike =
        schema.fields().stream()
            .map(TableSchema.Field::name)
            .filter(name -> member.reads(name))
            .toList();
    if (alike.size() == 1) {
      return schema.indexOf(alike.get(0));
    }
    String problem =
        alike.isEmpty() ? " matches no column of " + schema : " matches each of " + alike;
    throw new IllegalArgumentException(
        nameOf(member) + problem + ". Name its column with @Column, or remove it.");
  }

  private IllegalArgumentException unreadable(
      RowShape.Member member, TableSchema schema, int index, IllegalArgumentException cause) {
    return new IllegalArgumentException(
        nameOf(member)
            + " cannot take the column "
            + schema.fields().get(index).name()
            + " of "
            + schema.name()
            + ": "
            + cause.getMessage()
            + ".",
        cause);
  }

  private String nameOf(RowShape.Member member) {
    return type.getSimpleName() + "." + member.name();
  }
}
