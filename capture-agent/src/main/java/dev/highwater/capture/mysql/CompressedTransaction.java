package dev.highwater.capture.mysql;

import com.github.luben.zstd.ZstdInputStream;
import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.TransactionPayloadEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import io.debezium.config.CommonConnectorConfig.EventProcessingFailureHandlingMode;
import io.debezium.connector.binlog.event.RowDeserializers.DeleteRowsDeserializer;
import io.debezium.connector.binlog.event.RowDeserializers.UpdateRowsDeserializer;
import io.debezium.connector.binlog.event.RowDeserializers.WriteRowsDeserializer;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A transaction that MySQL has compressed, whose events are unpacked one at a time. Debezium would
 * unpack them all at once. It now sees none of them, and misses nothing, as the server compresses
 * no transaction that holds DDL.
 */
final class CompressedTransaction extends TransactionPayloadEventData {
  private static final long serialVersionUID = 1;
  private static final int END_OF_FIELDS = 0;
  private static final int HEADER_BYTES = 19;
  private static final int LENGTH_OFFSET = 9;

  /** Takes the body of a payload event. */
  CompressedTransaction(ByteArrayInputStream body) throws IOException {
    while (body.readPackedInteger() != END_OF_FIELDS) {
      body.read(body.readPackedInteger());
    }
    setPayload(body.read(body.available()));
    setUncompressedEvents(new ArrayList<>());
  }

  /** The client has no getter for the deserializer that Debezium gave it. */
  static void plugInto(BinaryLogClient client) {
    try {
      Field field = BinaryLogClient.class.getDeclaredField("eventDeserializer");
      field.setAccessible(true);
      ((EventDeserializer) field.get(client))
          .setEventDataDeserializer(EventType.TRANSACTION_PAYLOAD, CompressedTransaction::new);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("The binlog client is not the version that Highwater brings.", e);
    }
  }

  void unpack(Consumer<Event> receiver) {
    Map<Long, TableMapEventData> tables = new HashMap<>();
    EventDeserializer events = deserializer(tables);
    try (DataInputStream in =
        new DataInputStream(
            new BufferedInputStream(
                new ZstdInputStream(new java.io.ByteArrayInputStream(getPayload()))))) {
      for (byte[] header = in.readNBytes(HEADER_BYTES);
          header.length > 0;
          header = in.readNBytes(HEADER_BYTES)) {
        byte[] whole =
            Arrays.copyOf(
                header,
                ByteBuffer.wrap(header).order(ByteOrder.LITTLE_ENDIAN).getInt(LENGTH_OFFSET));
        in.readFully(whole, HEADER_BYTES, whole.length - HEADER_BYTES);
        Event event = events.nextEvent(new ByteArrayInputStream(whole));
        if (event.getData() instanceof TableMapEventData table) {
          tables.put(table.getTableId(), table);
        }
        receiver.accept(event);
      }
    } catch (IOException e) {
      throw new LostLog("a compressed transaction in the binlog cannot be unpacked: " + e);
    }
  }

  /** Reads rows as Debezium does outside such a transaction, under {@link EngineSettings}. */
  private static EventDeserializer deserializer(Map<Long, TableMapEventData> tables) {
    EventProcessingFailureHandlingMode skip = EventProcessingFailureHandlingMode.SKIP;
    EventDeserializer events = new EventDeserializer();
    events.setEventDataDeserializer(
        EventType.WRITE_ROWS, new WriteRowsDeserializer(tables, skip, true));
    events.setEventDataDeserializer(
        EventType.UPDATE_ROWS, new UpdateRowsDeserializer(tables, skip, true));
    events.setEventDataDeserializer(
        EventType.DELETE_ROWS, new DeleteRowsDeserializer(tables, skip, true));
    events.setEventDataDeserializer(
        EventType.EXT_WRITE_ROWS,
        new WriteRowsDeserializer(tables, skip, true).setMayContainExtraInformation(true));
    events.setEventDataDeserializer(
        EventType.EXT_UPDATE_ROWS,
        new UpdateRowsDeserializer(tables, skip, true).setMayContainExtraInformation(true));
    events.setEventDataDeserializer(
        EventType.EXT_DELETE_ROWS,
        new DeleteRowsDeserializer(tables, skip, true).setMayContainExtraInformation(true));
    return events;
  }
}
