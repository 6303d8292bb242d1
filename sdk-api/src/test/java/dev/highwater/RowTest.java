package dev.highwater;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowTest {
  private static final TableSchema TABLE =
      new TableSchema(
          "postgresql",
          TableName.parse("public.t"),
          List.of(
              new TableSchema.Field("id", ColumnType.of(ColumnType.Kind.INT32, "integer")),
              new TableSchema.Field(
                  "sizes", new ColumnType(ColumnType.Kind.INT32, true, "integer[]"))),
          List.of("id"));

  @Test
  void anArrayIsReadAsAListWithItsNulls() {
    assertThat(row(Arrays.asList("7", null)).getList("sizes", Long.class))
        .containsExactly(7L, null);
    assertThat(row(null).getList("sizes", Long.class)).isNull();
  }

  @Test
  void whatNoListCanHoldIsRefusedByItsColumnsName() {
    for (Object value :
        List.of("[0:1]={7,8}", List.of(List.of("7")), List.of("300"), Row.UNCHANGED)) {
      assertThatThrownBy(() -> row(value).getList("sizes", Byte.class))
          .hasMessageContaining("The column sizes ");
    }
  }

  private static Row row(Object sizes) {
    return new Row(TABLE, new Object[] {"1", sizes});
  }
}
