package dev.highwater.spi;

import java.util.Map;

/** One message of a queue. */
@SuppressWarnings("ArrayRecordComponent") // Bodies are large and never compared.
public record Delivery(long offset, byte[] body, Label label) {
  public Delivery(long offset, byte[] body) {
    this(offset, body, Label.NONE);
  }

  /**
   * What a feed knows beside the body. Only other producers' messages need it.
   *
   * @param topic empty if there is none
   * @param key the message's key as the producer wrote it; empty if there is none
   * @param storedAt when the broker stored it, in milliseconds since 1970
   */
  public record Label(String topic, String key, Map<String, String> properties, long storedAt) {
    public static final Label NONE = new Label("", "", Map.of(), 0);
  }
}
