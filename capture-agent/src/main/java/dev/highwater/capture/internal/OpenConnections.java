package dev.highwater.capture.internal;

import dev.highwater.capture.spi.Outage;
import java.util.ArrayList;
import java.util.List;

/** The connections to one source, which end together. Safe for many threads. */
public final class OpenConnections implements AutoCloseable {

  private final String source;
  private final List<SourceConnection> opened = new ArrayList<>();
  private boolean closed;

  /** Takes the source's name, fit for a log. */
  public OpenConnections(String source) {
    this.source = source;
  }

  /** Closes one that comes too late, and reports that as an {@link Outage}. */
  public synchronized void add(SourceConnection connection) {
    if (closed) {
      connection.close();
      throw new Outage("The connections to " + source + " are closed.");
    }
    opened.removeIf(SourceConnection::isClosed);
    opened.add(connection);
  }

  @Override
  public synchronized void close() {
    closed = true;
    opened.forEach(SourceConnection::close);
    opened.clear();
  }
}
