package dev.highwater.cli;

import dev.highwater.jdbc.JdbcSink;
import java.util.List;
import java.util.Map;

/** A source for Debezium with the tables orders, items and wide, and a target of the same kind. */
interface DebeziumPair extends AutoCloseable {
  List<String> TABLES = List.of("orders", "items", "wide");

  /** Returns a name that no other pair has. */
  String name();

  String schema();

  /** Returns the settings that connect Debezium to the source. */
  Map<String, String> connector();

  /** Returns the fields that give a flattened row its position. */
  String positionFields();

  JdbcSink sink();

  void execute(String... sql);

  void createTargetTables();

  /**
   * Adds a row of NULLs and two of values to wide, from this key on.
   *
   * @param fraction of a second, as its digits
   * @param decimals the decimal.handling.mode
   */
  void addWideRows(int id, String fraction, String decimals);

  /** Returns a number with as many digits as the mode keeps. */
  static String decimal(String mode) {
    return mode.equals("double") ? "1234.5" : "12345678901234567890123456.7891";
  }

  /** Returns each value of a table that is not the same on both sides. */
  List<String> differences(String table);

  /** Selects from one of the target's bookkeeping tables. */
  List<String> books(String columns, String table);

  @Override
  void close();
}
