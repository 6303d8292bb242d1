package dev.highwater.spi;

import dev.highwater.ColumnType.Kind;

/** The neutral kind of each database's types. */
public final class NativeKinds {
  private NativeKinds() {}

  /** Takes a name as {@code pg_type} has it, such as {@code int4}. */
  public static Kind ofPostgres(String name) {
    return switch (name) {
      case "bool" -> Kind.BOOLEAN;
      case "int2" -> Kind.INT16;
      case "int4" -> Kind.INT32;
      case "int8" -> Kind.INT64;
      case "float4" -> Kind.FLOAT32;
      case "float8" -> Kind.FLOAT64;
      case "numeric" -> Kind.DECIMAL;
      case "text", "varchar", "bpchar", "name" -> Kind.TEXT;
      case "bytea" -> Kind.BYTES;
      case "uuid" -> Kind.UUID;
      case "json", "jsonb" -> Kind.JSON;
      case "date" -> Kind.DATE;
      case "time" -> Kind.TIME;
      case "timestamp" -> Kind.TIMESTAMP;
      case "timestamptz" -> Kind.TIMESTAMP_TZ;
      default -> Kind.OTHER;
    };
  }

  /** Takes a name as {@code information_schema} has it, without its size, such as {@code int}. */
  public static Kind ofMySql(String name, boolean unsigned) {
    return switch (name) {
      case "tinyint", "year" -> Kind.INT16;
      case "smallint" -> unsigned ? Kind.INT32 : Kind.INT16;
      case "mediumint" -> Kind.INT32;
      case "int" -> unsigned ? Kind.INT64 : Kind.INT32;
      case "bigint" -> unsigned ? Kind.DECIMAL : Kind.INT64;
      case "decimal" -> Kind.DECIMAL;
      case "float" -> Kind.FLOAT32;
      case "double" -> Kind.FLOAT64;
      case "char", "varchar", "tinytext", "text", "mediumtext", "longtext" -> Kind.TEXT;
      case "enum", "set" -> Kind.TEXT;
      case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob" -> Kind.BYTES;
      case "geometry", "point", "linestring", "polygon", "geometrycollection" -> Kind.BYTES;
      case "multipoint", "multilinestring", "multipolygon", "geomcollection" -> Kind.BYTES;
      case "json" -> Kind.JSON;
      case "uuid" -> Kind.UUID;
      case "date" -> Kind.DATE;
      case "datetime" -> Kind.TIMESTAMP;
      case "timestamp" -> Kind.TIMESTAMP_TZ;
      default -> Kind.OTHER;
    };
  }
}
