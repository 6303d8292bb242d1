package dev.highwater.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.Change;
import dev.highwater.OnChange;
import dev.highwater.spi.Delivery;
import dev.highwater.spi.Feed;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** The properties that describe other producers' topics. */
class OtherProducersIT {
  @SuppressWarnings("ArrayRecordComponent") // Items are never compared.
  record Item(String sku, byte[] code) {}

  static class Items {
    final CompletableFuture<Change.Upsert<Item>> first = new CompletableFuture<>();

    @OnChange("shop.items")
    void take(Change.Upsert<Item> change) {
      first.complete(change);
    }
  }

  /** Delivers a row that names neither its table, nor its key, nor how its bytes are written. */
  static class BareRow implements Feed, Feed.Session {
    @Override
    public void subscribe(Receiver receiver, boolean share) {
      byte[] row = "{\"sku\":\"tea\",\"code\":\"0102\"}".getBytes(UTF_8);
      long start = receiver.startOf("q", () -> 0).orElseThrow();
      receiver.receive(
          "q", List.of(new Delivery(start, row, new Delivery.Label("items", "", Map.of(), 1))));
    }

    @Override
    public Session open(String consumer, String targetId) {
      return this;
    }

    @Override
    public String id() {
      return "bare row";
    }

    @Override
    public <T> List<T> latestSignals(Function<byte[], Optional<T>> read) {
      return List.of();
    }

    @Override
    public void request(byte[] body) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Map<String, Long> offsetsAt(Instant time) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
  }

  @Test
  void theyNameTheTopicsAndSayWhatTheMessagesDoNot() throws Exception {
    try (var application =
        Applications.of(Applications.Bare.class, BareRow.class, Items.class)
            .run(
                "--highwater.name=test",
                "--highwater.rocketmq.name-server=127.0.0.1:1",
                "--highwater.rocketmq.topics=orders,customers",
                "--highwater.tables[shop.items].topic=items",
                "--highwater.tables[shop.items].key=sku",
                "--highwater.producer.binary.handling.mode=hex")) {
      Change.Upsert<Item> change = application.getBean(Items.class).first.get(10, TimeUnit.SECONDS);
      assertThat(change.key().get("sku", String.class)).isEqualTo("tea");
      assertThat(change.row().code()).containsExactly(1, 2);

      Feed feed = new Broker(application.getBean(HighwaterProperties.class)).feed();
      try (Feed.Session unconnected = feed.open("test", "target")) {
        assertThat(unconnected.id()).contains("/orders,customers,items/");
      }
    }
  }
}
