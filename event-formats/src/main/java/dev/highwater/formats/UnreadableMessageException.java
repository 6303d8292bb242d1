package dev.highwater.formats;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Says why some bytes are not a message. */
public final class UnreadableMessageException extends Exception {
  private static final long serialVersionUID = 1;

  private final transient @Nullable Link link;

  public UnreadableMessageException(String cause) {
    this(cause, null);
  }

  UnreadableMessageException(String cause, @Nullable Link link) {
    super("The message cannot be read: " + cause);
    this.link = link;
  }

  /** Returns the message's place in its chain, if that much could be read. */
  public Optional<Link> link() {
    return Optional.ofNullable(link);
  }
}
