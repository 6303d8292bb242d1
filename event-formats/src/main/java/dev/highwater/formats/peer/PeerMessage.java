package dev.highwater.formats.peer;

import dev.highwater.Change;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.formats.UnreadableMessageException;
import dev.highwater.spi.KnownTable;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A message of Debezium, RocketMQ Connect or Canal. */
public sealed interface PeerMessage {
  /**
   * It changes no row: a heartbeat, a transaction's bound, DDL.
   *
   * @param warning what a person must know, as when the source lost rows by DDL that is not
   *     executed
   */
  record Signal(@Nullable String warning) implements PeerMessage {}

  /**
   * It changes rows of one table. Its place in the order is known even if its rows cannot be read.
   */
  non-sealed interface Rows extends PeerMessage {
    Clues clues();

    TableName table() throws UnreadableMessageException;

    /**
     * Returns the changes in order, each at {@link dev.highwater.Position#START}.
     *
     * @param known is asked only if the message lacks its types or its key
     * @throws UnreadableMessageException if this message is at fault
     * @throws UnknownColumnsException if no message like it can be read until the target has
     *     changed
     */
    List<Change<Row>> changes(Supplier<Optional<KnownTable>> known)
        throws UnreadableMessageException, UnknownColumnsException;
  }
}
