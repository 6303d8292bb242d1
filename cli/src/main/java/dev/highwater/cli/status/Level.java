package dev.highwater.cli.status;

import java.util.Locale;

/** How one leg, or the whole pipeline, fares. Later is worse. */
enum Level {
  /** It was not asked, or cannot be told while another leg is down. */
  UNKNOWN,
  OK,
  WARNING,
  CRITICAL;

  String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
