package dev.highwater.soak;

import java.util.List;
import java.util.Locale;

/** What a fault can hit. */
enum Part {
  AGENT,
  CONSUMER_1,
  CONSUMER_2,
  BROKER,
  REDIS,
  SOURCE,
  TARGET;

  static final List<Part> CONSUMERS = List.of(CONSUMER_1, CONSUMER_2);
  static final List<Part> SERVERS = List.of(BROKER, REDIS, SOURCE, TARGET);

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
