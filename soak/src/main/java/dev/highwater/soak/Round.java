package dev.highwater.soak;

import dev.highwater.soak.Fault.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * The faults between two checks. Those of one burst overlap, and each hits another part.
 *
 * @param takeover the long pause that the round starts with
 * @param during the bursts while that lasts
 * @param after the bursts that follow it
 */
record Round(Fault takeover, List<List<Fault>> during, List<List<Fault>> after) {
  private static final int FAULTS = 50;
  private static final int FAULTS_DURING_TAKEOVER = 20;
  private static final int LARGEST_BURST = 4;

  /** RocketMQ's broker holds a queue's lock for 60 seconds. */
  private static final Duration PAST_LOCK_EXPIRY = Duration.ofSeconds(65);

  /** Returns rounds with exactly this many faults, which depend on nothing but the seed. */
  static List<Round> plan(long seed, int faults) {
    Random random = new Random(seed);
    List<Round> rounds = new ArrayList<>();
    for (int left = faults; left > 0; left -= FAULTS) {
      int others = Math.min(left, FAULTS) - 1;
      int during = Math.min(others, FAULTS_DURING_TAKEOVER);
      Part paused = Part.CONSUMERS.get(random.nextInt(Part.CONSUMERS.size()));
      rounds.add(
          new Round(
              new Fault(Kind.TAKEOVER, paused, Duration.ZERO, PAST_LOCK_EXPIRY),
              bursts(random, during, possibleWhilePaused(paused)),
              bursts(random, others - during, possible().toList())));
    }
    return rounds;
  }

  private record Blow(Kind kind, Part part) {}

  private static Stream<Blow> possible() {
    return Stream.concat(
        Stream.of(Part.values())
            .flatMap(part -> Stream.of(new Blow(Kind.KILL, part), new Blow(Kind.PAUSE, part))),
        Part.SERVERS.stream().map(part -> new Blow(Kind.CUT, part)));
  }

  /** A broker that restarts forgets its locks, so none would expire. */
  private static List<Blow> possibleWhilePaused(Part paused) {
    return possible()
        .filter(blow -> blow.part() != paused && !blow.equals(new Blow(Kind.KILL, Part.BROKER)))
        .toList();
  }

  private static List<List<Fault>> bursts(Random random, int faults, List<Blow> possible) {
    List<List<Fault>> bursts = new ArrayList<>();
    for (int left = faults; left > 0; ) {
      int size = Math.min(left, 1 + random.nextInt(LARGEST_BURST));
      bursts.add(burst(random, size, possible));
      left -= size;
    }
    return bursts;
  }

  private static List<Fault> burst(Random random, int size, List<Blow> possible) {
    List<Blow> blows = new ArrayList<>(possible);
    Collections.shuffle(blows, random);
    // With no delay a burst meets the backlog of the one before, and with one the steady stream.
    int start = random.nextBoolean() ? 0 : random.nextInt(2_000);
    List<Fault> burst = new ArrayList<>();
    while (burst.size() < size) {
      Blow blow = blows.get(0);
      blows.removeIf(other -> other.part() == blow.part());
      int longest = blow.kind() != Kind.PAUSE ? 1_500 : random.nextInt(6) == 0 ? 12_000 : 4_000;
      burst.add(
          new Fault(
              blow.kind(),
              blow.part(),
              Duration.ofMillis(start + random.nextInt(200)),
              Duration.ofMillis(200 + random.nextInt(longest))));
    }
    return burst;
  }
}
