package dev.highwater.formats;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A message too large for the broker, as pieces. Each is binary: {@code HWP1}, the five numbers of
 * its link as longs, its index and the count as ints, and then its share of the message's bytes.
 */
public final class Parts {
  /** The most that a message in parts can have. */
  public static final int MOST_BYTES = 64 << 20;

  private static final int PART_BYTES = 1 << 20;
  private static final int MAGIC = 0x48575031;
  private static final int HEADER = Integer.BYTES * 3 + Long.BYTES * 5;

  private Parts() {}

  /** Cuts an encoded message up, without copying it. Its own link is never looked at. */
  public static List<Event.Part> split(byte[] message) {
    int count = (message.length + PART_BYTES - 1) / PART_BYTES;
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                new Event.Part(
                    i,
                    count,
                    ByteBuffer.wrap(
                        message,
                        i * PART_BYTES,
                        Math.min(PART_BYTES, message.length - i * PART_BYTES))))
        .toList();
  }

  public static byte[] join(List<Event.Part> parts) {
    ByteBuffer whole =
        ByteBuffer.allocate(parts.stream().mapToInt(part -> part.bytes().remaining()).sum());
    parts.forEach(part -> whole.put(part.bytes().duplicate()));
    return arrayOf(whole);
  }

  static byte[] encode(Event.Part part, Link link) {
    ByteBuffer body = ByteBuffer.allocate(HEADER + part.bytes().remaining()).putInt(MAGIC);
    LongStream.of(link.numbers()).forEach(body::putLong);
    return arrayOf(body.putInt(part.index()).putInt(part.count()).put(part.bytes().duplicate()));
  }

  @SuppressWarnings("ByteBufferBackingArray") // Allocated here, and full.
  private static byte[] arrayOf(ByteBuffer buffer) {
    return buffer.array();
  }

  public static boolean isPart(byte[] body) {
    return body.length >= HEADER && ByteBuffer.wrap(body).getInt() == MAGIC;
  }

  static Envelope decode(byte[] body) {
    ByteBuffer bytes = ByteBuffer.wrap(body).position(Integer.BYTES);
    Link link =
        Link.of(
            bytes.getLong(), bytes.getLong(), bytes.getLong(), bytes.getLong(), bytes.getLong());
    int index = bytes.getInt();
    int count = bytes.getInt();
    if (index < 0
        || index >= count
        || count > MOST_BYTES / PART_BYTES
        || bytes.remaining() > PART_BYTES) {
      throw new IllegalArgumentException(
          "it is part " + index + " of " + count + ", which no message of up to 64 MiB has");
    }
    return new Envelope(new Event.Part(index, count, bytes), link);
  }
}
