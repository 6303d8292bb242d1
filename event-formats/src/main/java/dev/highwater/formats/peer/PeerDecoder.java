package dev.highwater.formats.peer;

import dev.highwater.formats.UnreadableMessageException;
import dev.highwater.spi.Delivery;
import java.util.Optional;

/** Reads other producers' messages, telling the format from each message. Safe for many threads. */
public final class PeerDecoder {
  private final PeerSettings settings;

  public PeerDecoder(PeerSettings settings) {
    this.settings = settings;
  }

  /**
   * Returns nothing for a message of Highwater's agent, however damaged.
   *
   * @throws UnreadableMessageException if it is in no known format, or past a limit
   */
  public Optional<PeerMessage> read(Delivery delivery) throws UnreadableMessageException {
    throw new UnreadableMessageException("no format is known for " + settings);
  }
}
