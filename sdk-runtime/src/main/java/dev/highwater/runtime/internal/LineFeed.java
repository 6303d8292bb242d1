package dev.highwater.runtime.internal;

import dev.highwater.spi.Feed;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Stands in for the broker while files are applied. {@link LineRun} delivers their lines itself.
 */
public final class LineFeed implements Feed, Feed.Session {
  @Override
  public Session open(String consumer, String targetId) {
    return this;
  }

  @Override
  public String id() {
    return LineRun.QUEUE;
  }

  @Override
  public void subscribe(Receiver receiver, boolean share) {
    throw new UnsupportedOperationException("Files are not subscribed to.");
  }

  @Override
  public <T> List<T> latestSignals(Function<byte[], Optional<T>> read) {
    return List.of();
  }

  @Override
  public void request(byte[] body) {
    throw new UnsupportedOperationException("Files have no agent.");
  }

  @Override
  public Map<String, Long> offsetsAt(Instant time) {
    return Map.of();
  }

  @Override
  public void close() {}
}
