package dev.highwater.runtime.internal;

import dev.highwater.runtime.internal.binding.HandlerSpec;
import dev.highwater.spi.Ledger;
import java.util.List;
import java.util.function.Supplier;

/**
 * The names of a pipeline's handlers, kept in the ledger for processes that have none of their own.
 */
final class HandlerNames {
  private static final String PREFIX = "known handler ";

  private HandlerNames() {}

  static void note(Ledger ledger, Plan plan) {
    List<String> names = of(plan);
    List<String> noted = noted(ledger);
    noted.stream()
        .filter(name -> !names.contains(name))
        .forEach(name -> ledger.note(PREFIX + name, null));
    names.stream()
        .filter(name -> !noted.contains(name))
        .forEach(name -> ledger.note(PREFIX + name, name));
  }

  /** Throws {@link IllegalArgumentException} unless the pipeline has a handler of this name. */
  static void require(Plan plan, Supplier<Resources> resources, String handler) {
    List<String> names =
        plan.handlers().isEmpty() ? resources.get().read(HandlerNames::noted) : of(plan);
    if (!names.contains(handler)) {
      throw new IllegalArgumentException(
          "The pipeline "
              + plan.name()
              + " has no handler named "
              + handler
              + ". It has "
              + (names.isEmpty() ? "none" : names)
              + ".");
    }
  }

  private static List<String> of(Plan plan) {
    return plan.handlers().stream().map(HandlerSpec::name).toList();
  }

  private static List<String> noted(Ledger ledger) {
    return ledger.notes(PREFIX).values().stream().sorted().toList();
  }
}
