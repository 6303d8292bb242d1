package dev.highwater.runtime.internal.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.Change;
import dev.highwater.Column;
import dev.highwater.ColumnType;
import dev.highwater.Notice;
import dev.highwater.OnChange;
import dev.highwater.Operation;
import dev.highwater.Origin;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import java.sql.Connection;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@SuppressWarnings("unused") // Handlers are found by reflection.
class AnnotatedHandlersTest {
  private static final TableSchema ORDERS =
      new TableSchema(
          "postgresql",
          new TableName("public", "orders"),
          Stream.of("id", "status")
              .map(name -> new TableSchema.Field(name, ColumnType.of(ColumnType.Kind.TEXT, "text")))
              .toList(),
          List.of("id"));

  record Order(String id) {}

  private static List<HandlerSpec> handlersOf(Object instance) {
    return AnnotatedHandlers.of(instance, instance.getClass());
  }

  private static Change<Row> update(String before, String after) {
    Row row = new Row(ORDERS, new Object[] {"1", after});
    return new Change.Update<>(
        new Origin(ORDERS, row.key(), Position.START, Instant.EPOCH),
        row,
        Optional.ofNullable(before).map(old -> new Row(ORDERS, new Object[] {"1", old})));
  }

  abstract static class Index<T> {
    final List<Object> got = new ArrayList<>();

    @OnChange(value = "public.*", backfill = true)
    void put(List<Change.Upsert<T>> changes) {
      got.addAll(changes);
    }
  }

  static class Orders extends Index<Order> {
    @OnChange("public.orders")
    void all(Change<Row> change, Connection transaction) {}

    @OnChange(value = "public.orders", name = "billing")
    private void inserts(Change.Insert<Order> change) {}

    @OnChange("public.orders")
    void news(Notice notice) {}
  }

  @Test
  void theParameterGivesShapeOperationsAndRowType() throws Exception {
    Orders orders = new Orders();
    List<HandlerSpec> handlers = handlersOf(orders);
    assertThat(handlers)
        .extracting(
            handler ->
                handler.name() + " " + handler.shape() + " " + new TreeSet<>(handler.operations()))
        .containsExactly(
            "Orders.all ONE [INSERT, UPDATE, DELETE, TRUNCATE]",
            "billing ONE [INSERT]",
            "Orders.news NOTICE []",
            "Orders.put BATCH [INSERT, UPDATE, BACKFILL]");
    assertThat(handlers.get(3).binder().apply(((Change.Update<Row>) update(null, "x")).row()))
        .isEqualTo(new Order("1"));
    handlers.get(3).body().call(List.of("a change"), null);
    assertThat(orders.got).containsExactly("a change");
  }

  static class Audit {
    @OnChange("public.orders")
    private void on(Change<Row> change) {}
  }

  static class Search extends Audit {
    @OnChange("public.products")
    private void on(Change<Row> change) {}
  }

  @Test
  void aPrivateHandlerIsNotHiddenByANamesake() {
    assertThat(handlersOf(new Search()))
        .extracting(handler -> handler.tables().toString())
        .containsExactly("[public.orders]", "[public.products]");
  }

  static class Wrong {
    @OnChange("public.orders")
    void bare(Order order) {}

    @OnChange("public.orders")
    Future<Void> later(Change<Order> change) {
      return new CompletableFuture<>();
    }

    @OnChange("orders")
    void noSchema(Change<Order> change) {}

    @OnChange("public.orders")
    void swapped(Connection transaction, Change<Order> change) {}

    @OnChange("public.orders")
    void text(Change<String> change) {}

    @OnChange(value = "public.orders", operations = Operation.DELETE)
    void unreachable(Change.Insert<Order> change) {}
  }

  @Test
  void everyWrongMethodIsNamedWithItsFix() {
    assertThatThrownBy(() -> handlersOf(new Wrong()))
        .message()
        .satisfies(
            message ->
                assertThat(message.lines())
                    .satisfiesExactly(
                        line ->
                            assertThat(line).contains("Wrong.bare", "it takes Order", "Change<T>"),
                        line -> assertThat(line).contains("Wrong.later", "Make it void"),
                        line -> assertThat(line).contains("Wrong.noSchema", "schema.table"),
                        line -> assertThat(line).contains("Wrong.swapped", "Connection after it"),
                        line -> assertThat(line).contains("Wrong.text", "Use a record"),
                        line ->
                            assertThat(line).contains("Wrong.unreachable", "holds only [INSERT]")));
    assertThatThrownBy(() -> handlersOf(new Object()))
        .hasMessageContaining("has no @OnChange method");
  }

  static class Watching {
    @OnChange(value = "public.orders", whenChanged = "status")
    void exact(Change<Row> change) {}

    @OnChange(value = "public.orders", whenChanged = "status", orUnknown = true)
    void lenient(Change<Row> change) {}

    @OnChange(value = "public.orders", whenChanged = "state")
    void misspelled(Change<Row> change) {}
  }

  record Invoice(String dueOn, @Column("amount") String total) {}

  static class Dunning {
    @OnChange(
        value = "public.orders",
        whenChanged = {"due_on", "amount", "total", "deu_on"})
    void remind(Change<Invoice> change) {}
  }

  @Test
  void aWatchedColumnThatNoMemberReadsIsNoticedAtStart() {
    assertThat(handlersOf(new Dunning()).get(0).unreadWatchedColumns())
        .containsExactly("total", "deu_on");
    assertThat(handlersOf(new Watching()).get(2).unreadWatchedColumns()).isEmpty();
  }

  @Test
  void whenChangedNeverGuesses() {
    List<HandlerSpec> handlers = handlersOf(new Watching());
    assertThat(handlers.get(0).touchesWatchedColumn(update("new", "paid"))).isTrue();
    assertThat(handlers.get(0).touchesWatchedColumn(update("paid", "paid"))).isFalse();
    assertThatThrownBy(() -> handlers.get(0).touchesWatchedColumn(update(null, "paid")))
        .hasMessageContaining("REPLICA IDENTITY FULL on public.orders");
    assertThat(handlers.get(1).touchesWatchedColumn(update(null, "paid"))).isTrue();
    assertThatThrownBy(() -> handlers.get(2).touchesWatchedColumn(update("new", "paid")))
        .hasMessageContaining("no column state");
  }
}
