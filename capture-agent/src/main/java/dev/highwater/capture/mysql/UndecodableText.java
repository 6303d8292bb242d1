package dev.highwater.capture.mysql;

import dev.highwater.capture.spi.Outage;
import dev.highwater.spi.Check.Finding;
import java.util.zip.CRC32;

/**
 * A column holds bytes that are no character of its set. The server stores such bytes as they come.
 */
final class UndecodableText extends Outage {
  private static final long serialVersionUID = 1;

  private final String column;
  private final String charset;

  /** Finds the value again without showing it. */
  private final long checksum;

  UndecodableText(Column column, byte[] value) {
    super("The " + fault(column.name(), column.type().charset()) + ".");
    this.column = column.name();
    this.charset = column.type().charset();
    CRC32 crc = new CRC32();
    crc.update(value);
    this.checksum = crc.getValue();
  }

  private static String fault(String column, String charset) {
    return "column " + column + " holds bytes that are no character in " + charset;
  }

  /** Returns why a logged row cannot be published. */
  String asCause() {
    return "a row was logged whose " + fault(column, charset);
  }

  /** Returns why the table cannot be copied. */
  Finding asFinding(Definition table) {
    return new Finding(
        "%s has a row whose %s.".formatted(table.name(), fault(column, charset)),
        "Correct the rows%s. Or give the column a binary type, or list it in tables.\"%s\".exclude. This finds them:\n"
                .formatted(table.rules().appendOnly() ? " and restart the agent" : "", table.name())
            + "SELECT * FROM %1$s WHERE CRC32(%2$s) = %3$s OR HEX(%2$s) <> HEX(CONVERT(CONVERT(%2$s USING utf32) USING %4$s));"
                .formatted(
                    Sql.identifier(table.name()), Sql.identifier(column), checksum, charset));
  }
}
