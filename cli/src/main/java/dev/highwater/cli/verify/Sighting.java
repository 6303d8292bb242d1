package dev.highwater.cli.verify;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;

/**
 * What the scans have seen of one row.
 *
 * @param name the values of its key, or what else names it
 * @param surplus how many more times the source showed it than the target
 * @param differs whether it was seen with two digests
 */
record Sighting(
    String identity, List<Object> name, long digest, long weight, long surplus, boolean differs)
    implements Spool.Item {

  /** Keeps the name from the side that has more. */
  Sighting plus(Sighting other) {
    long sum = surplus + other.surplus;
    return new Sighting(
        identity,
        (sum < 0) == (surplus < 0) ? name : other.name,
        digest,
        Math.max(weight, other.weight),
        sum,
        differs || other.differs || digest != other.digest);
  }

  @Override
  public void write(DataOutputStream out) throws IOException {
    Spool.write(out, identity);
    Spool.write(out, name);
    out.writeLong(digest);
    out.writeLong(weight);
    out.writeLong(surplus);
    out.writeBoolean(differs);
  }

  static Sighting read(DataInputStream in) throws IOException {
    return new Sighting(
        Spool.readText(in),
        Spool.readList(in),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        in.readBoolean());
  }
}
