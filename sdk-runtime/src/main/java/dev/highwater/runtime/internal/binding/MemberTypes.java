package dev.highwater.runtime.internal.binding;

import com.fasterxml.jackson.databind.JavaType;
import dev.highwater.Cell;
import dev.highwater.ColumnType;
import dev.highwater.TableSchema;
import dev.highwater.internal.Conversions;
import dev.highwater.spi.KnownTable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.ZonedDateTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** The column types that handlers' records stand for, where a message carries none. */
public final class MemberTypes {
  private static final Map<Class<?>, ColumnType.Kind> KINDS =
      Map.ofEntries(
          Map.entry(boolean.class, ColumnType.Kind.BOOLEAN),
          Map.entry(Boolean.class, ColumnType.Kind.BOOLEAN),
          Map.entry(BigDecimal.class, ColumnType.Kind.DECIMAL),
          Map.entry(BigInteger.class, ColumnType.Kind.DECIMAL),
          Map.entry(Duration.class, ColumnType.Kind.OTHER),
          Map.entry(Period.class, ColumnType.Kind.OTHER),
          Map.entry(OffsetTime.class, ColumnType.Kind.OTHER),
          Map.entry(byte[].class, ColumnType.Kind.BYTES),
          Map.entry(LocalDate.class, ColumnType.Kind.DATE),
          Map.entry(LocalTime.class, ColumnType.Kind.TIME),
          Map.entry(LocalDateTime.class, ColumnType.Kind.TIMESTAMP),
          Map.entry(Instant.class, ColumnType.Kind.TIMESTAMP_TZ),
          Map.entry(OffsetDateTime.class, ColumnType.Kind.TIMESTAMP_TZ),
          Map.entry(ZonedDateTime.class, ColumnType.Kind.TIMESTAMP_TZ));

  private MemberTypes() {}

  /** Lists only the members that JSON's own text and numbers would not do for. */
  public static KnownTable of(List<HandlerSpec> handlers) {
    Map<String, TableSchema.Field> fields = new LinkedHashMap<>();
    for (HandlerSpec handler : handlers) {
      if (handler.binder() instanceof RowBinder binder) {
        for (RowShape.Member member : binder.members()) {
          String name = Objects.requireNonNullElse(member.column(), member.name());
          typeOf(member.type(), false)
              .ifPresent(type -> fields.putIfAbsent(name, new TableSchema.Field(name, type)));
        }
      }
    }
    return new KnownTable(KnownTable.HANDLERS, List.copyOf(fields.values()), List.of());
  }

  private static Optional<ColumnType> typeOf(JavaType type, boolean array) {
    Class<?> raw = type.getRawClass();
    ColumnType.Kind kind = KINDS.get(raw);
    if (kind != null) {
      return Optional.of(new ColumnType(kind, array, raw.getSimpleName()));
    }
    if (raw == Cell.class || raw == Optional.class) {
      return typeOf(type.containedTypeOrUnknown(0), array);
    }
    if (type.isArrayType() || type.isCollectionLikeType()) {
      return typeOf(type.getContentType(), true);
    }
    if (Conversions.to(raw, ColumnType.Kind.TEXT).isEmpty()) {
      return Optional.of(ColumnType.of(ColumnType.Kind.JSON, raw.getSimpleName()));
    }
    return Optional.of(new ColumnType(ColumnType.Kind.TEXT, true, "String"))
        .filter(unused -> array);
  }
}
