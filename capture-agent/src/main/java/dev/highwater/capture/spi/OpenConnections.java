package dev.highwater.capture.spi;

import java.util.ArrayList;
import java.util.List;

/** The connections to one source, which end together. Safe for many threads. */
public final class OpenConnections implements AutoCloseable {
  /** One connection. Any thread may close it. */
  public interface Member extends AutoCloseable {
    boolean isClosed();

    @Override
    void close();
  }

  private final String source;
  private final List<Member> opened = new ArrayList<>();
  private boolean closed;

  /** Takes the source's name, fit for a log. */
  public OpenConnections(String source) {
    this.source = source;
  }

  /** Closes one that comes too late, and reports that as an {@link Outage}. */
  public synchronized void add(Member connection) {
    if (closed) {
      connection.close();
      throw new Outage("The connections to " + source + " are closed.");
    }
    opened.removeIf(Member::isClosed);
    opened.add(connection);
  }

  @Override
  public synchronized void close() {
    closed = true;
    opened.forEach(Member::close);
    opened.clear();
  }
}
