package dev.highwater.runtime.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** Leaves in the ledger what blocks this process, so that whoever waits elsewhere can say it. */
final class Blockage {
  private static final String PREFIX = "blocked ";
  private static final Duration RENEWAL = Duration.ofSeconds(10);

  /** A process that was killed takes nothing back. */
  private static final Duration EXPIRY = Duration.ofSeconds(30);

  private final Resources resources;
  private final Health health;

  private String noted = "";
  private Instant renewAt = Instant.MIN;

  Blockage(Resources resources, Health health) {
    this.resources = resources;
    this.health = health;
  }

  boolean isDue() {
    return resources.plan().sink() != null
        && (health.isBlocked()
            ? resources.plan().clock().instant().isAfter(renewAt)
            : !noted.isEmpty());
  }

  void note() {
    Instant now = resources.plan().clock().instant();
    String cause = String.join("\n", health.blockages());
    resources.write(
        ledger -> {
          ledger.lockNotes();
          ledger
              .notes(PREFIX)
              .forEach(
                  (other, text) -> {
                    if (!isFresh(text, now) || other.equals(nameOf(noted))) {
                      ledger.note(other, null);
                    }
                  });
          if (!cause.isEmpty()) {
            ledger.note(nameOf(cause), now + " " + cause);
          }
        });
    noted = cause;
    renewAt = cause.isEmpty() ? Instant.MIN : now.plus(RENEWAL);
  }

  /** Returns what blocks any of the pipeline's processes. */
  static List<String> causes(Resources resources) {
    Instant now = resources.plan().clock().instant();
    return resources.read(ledger -> ledger.notes(PREFIX)).values().stream()
        .filter(text -> isFresh(text, now))
        .map(text -> text.split(" ", 2)[1])
        .distinct()
        .toList();
  }

  private static String nameOf(String cause) {
    return PREFIX + UUID.nameUUIDFromBytes(cause.getBytes(UTF_8));
  }

  private static boolean isFresh(String note, Instant now) {
    return Instant.parse(note.split(" ", 2)[0]).plus(EXPIRY).isAfter(now);
  }
}
