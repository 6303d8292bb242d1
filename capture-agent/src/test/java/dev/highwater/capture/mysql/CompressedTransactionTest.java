package dev.highwater.capture.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import com.github.shyiko.mysql.binlog.event.XidEventData;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import dev.highwater.capture.CaptureRefusedException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CompressedTransactionTest {
  @Test
  void handsOverEachEventBeforeItUnpacksTheNext() throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    // One field, which claims an unpacked size of 4 GiB, and the mark that ends the fields.
    body.write(new byte[] {3, 9, (byte) 254, 0, 0, 0, 0, 1, 0, 0, 0, 0});
    ByteBuffer events = ByteBuffer.allocate(3 * 27).order(ByteOrder.LITTLE_ENDIAN);
    for (long xid = 1; xid <= 3; xid++) {
      events
          .putInt(0)
          .put((byte) 16)
          .putInt(1)
          .putInt(xid < 3 ? 27 : 99)
          .putInt(0)
          .putShort((short) 0)
          .putLong(xid);
    }
    body.write(Zstd.compress(events.array()));
    CompressedTransaction transaction =
        new CompressedTransaction(new ByteArrayInputStream(body.toByteArray()));
    List<Long> seen = new ArrayList<>();

    assertThatThrownBy(
            () -> transaction.unpack(event -> seen.add(event.<XidEventData>getData().getXid())))
        .as("the last event, which is cut short")
        .isInstanceOf(LostLog.class);
    assertThat(seen).containsExactly(1L, 2L);
    assertThat(transaction.getUncompressedEvents()).as("what Debezium goes through").isEmpty();
  }

  @Test
  void runningOutOfMemoryIsExplained() {
    assertThat(EngineFailure.of(new IOException(new OutOfMemoryError()), true))
        .isInstanceOf(CaptureRefusedException.class)
        .hasMessageContainingAll("compressed transaction", "-Xmx");
  }
}
