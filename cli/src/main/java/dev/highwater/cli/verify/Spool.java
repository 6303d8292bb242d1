package dev.highwater.cli.verify;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Items in a temporary file, which only this user can read, and which no exit leaves behind. */
final class Spool<T extends Spool.Item> implements AutoCloseable {
  private static final int NULL = -1;
  private static final int LIST = -2;

  interface Item {
    void write(DataOutputStream out) throws IOException;
  }

  interface Reader<T> {
    T read(DataInputStream in) throws IOException;
  }

  private final Reader<T> reader;
  private @Nullable FileChannel file;
  private @Nullable DataOutputStream out;
  private long size;

  Spool(Reader<T> reader) {
    this.reader = reader;
  }

  boolean isEmpty() {
    return size == 0;
  }

  void add(T item) {
    try {
      if (out == null) {
        file =
            FileChannel.open(
                Files.createTempFile("highwater-verify", ""), READ, WRITE, DELETE_ON_CLOSE);
        out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file)));
      }
      item.write(out);
      size++;
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Hands over the items in the order in which they were added, and closes this. */
  void drain(Consumer<T> receiver) {
    try {
      if (file != null && out != null) {
        out.flush();
        DataInputStream in =
            new DataInputStream(new BufferedInputStream(Channels.newInputStream(file.position(0))));
        for (; size > 0; size--) {
          receiver.accept(reader.read(in));
        }
      }
    } catch (IOException e) {
      throw failure(e);
    } finally {
      close();
    }
  }

  /** Writes a text, a null, or a list of those and of lists. */
  static void write(DataOutputStream out, @Nullable Object value) throws IOException {
    if (value instanceof List<?> elements) {
      out.writeInt(LIST);
      out.writeInt(elements.size());
      for (Object element : elements) {
        write(out, element);
      }
    } else if (value instanceof String text) {
      // Unlike any character set, this keeps half a surrogate pair.
      ByteBuffer bytes = ByteBuffer.allocate(text.length() * Character.BYTES);
      bytes.asCharBuffer().put(text);
      out.writeInt(text.length());
      out.write(bytes.array());
    } else {
      out.writeInt(NULL);
    }
  }

  static String readText(DataInputStream in) throws IOException {
    return (String) Objects.requireNonNull(read(in));
  }

  static List<Object> readList(DataInputStream in) throws IOException {
    return List.<Object>copyOf((List<?>) Objects.requireNonNull(read(in)));
  }

  private static @Nullable Object read(DataInputStream in) throws IOException {
    int length = in.readInt();
    if (length == LIST) {
      List<@Nullable Object> elements = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        elements.add(read(in));
      }
      return elements;
    }
    return length == NULL
        ? null
        : ByteBuffer.wrap(in.readNBytes(length * Character.BYTES)).asCharBuffer().toString();
  }

  private static UncheckedIOException failure(IOException cause) {
    return new UncheckedIOException(
        "The keys that wait for their match do not fit into "
            + System.getProperty("java.io.tmpdir")
            + ": "
            + cause.getMessage()
            + ". Make room, or name another folder with JAVA_OPTS=-Djava.io.tmpdir=FOLDER.",
        cause);
  }

  @Override
  public void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }
}
