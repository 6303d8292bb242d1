package dev.highwater.jdbc.internal;

import dev.highwater.TableName;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How source tables appear in the target. */
public record MirrorOptions(
    Set<Flag> flags, Map<TableName, TableName> targets, @Nullable String nulReplacement) {
  public static final MirrorOptions DEFAULT = new MirrorOptions(Set.of(), Map.of(), null);

  /** A setting that is off by default. */
  public enum Flag {
    SOFT_DELETES,
    STRICT_SCHEMA,
    ZERO_DATES_AS_NULL
  }

  public MirrorOptions with(Flag flag) {
    Set<Flag> more = EnumSet.of(flag);
    more.addAll(flags);
    return new MirrorOptions(Set.copyOf(more), targets, nulReplacement);
  }

  public MirrorOptions withNulReplacement(String replacement) {
    if (replacement.indexOf('\0') >= 0) {
      throw new IllegalArgumentException(
          "The replacement for NUL characters holds one itself. Use other text, or none.");
    }
    return new MirrorOptions(flags, targets, replacement);
  }

  public boolean has(Flag flag) {
    return flags.contains(flag);
  }

  public boolean softDeletes() {
    return has(Flag.SOFT_DELETES);
  }

  boolean strictSchema() {
    return has(Flag.STRICT_SCHEMA);
  }

  public MirrorOptions withTarget(TableName source, TableName target) {
    Map<TableName, TableName> more = new HashMap<>(targets);
    more.remove(source);
    if (more.containsValue(target)) {
      throw new IllegalArgumentException(
          "Two source tables are written to "
              + target
              + ", where each would delete the other's rows. Give "
              + source
              + " a table of its own.");
    }
    more.put(source, target);
    return new MirrorOptions(flags, Map.copyOf(more), nulReplacement);
  }

  public TableName targetOf(TableName source) {
    return targets.getOrDefault(source, source);
  }
}
