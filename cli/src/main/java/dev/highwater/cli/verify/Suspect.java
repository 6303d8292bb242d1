package dev.highwater.cli.verify;

import dev.highwater.Position;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A key whose rows did not match.
 *
 * @param look the last one, or null if only the scans have seen it
 */
record Suspect(List<Object> key, long weight, @Nullable Look look) implements Spool.Item {
  @Override
  public void write(DataOutputStream out) throws IOException {
    Spool.write(out, key);
    out.writeLong(weight);
    out.writeBoolean(look != null);
    if (look != null) {
      out.writeLong(look.source());
      out.writeLong(look.target());
      out.writeBoolean(look.occupied());
      out.writeUTF(look.lastChange().toString());
    }
  }

  static Suspect read(DataInputStream in) throws IOException {
    return new Suspect(
        Spool.readList(in),
        in.readLong(),
        in.readBoolean()
            ? new Look(in.readLong(), in.readLong(), in.readBoolean(), Position.parse(in.readUTF()))
            : null);
  }
}
