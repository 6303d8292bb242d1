package dev.highwater.cli.verify;

import dev.highwater.Key;
import dev.highwater.cli.verify.CatchUp.Reach;
import dev.highwater.cli.verify.Look.Verdict;
import dev.highwater.cli.verify.Pair.Reading;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Scans both sides of a table that has a key, and then looks again at the rows that did not match.
 */
final class KeyedCheck {
  /** How many catch-ups a row gets to stand still in. */
  private static final int ROUNDS = 3;

  /** Each look costs BigQuery a query, so they are as large as the heap allows. */
  private static final long BATCH_BYTES = Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 32);

  private static final int BATCH_KEYS = 20_000;

  private final Pair pair;
  private final CatchUp catchUp;
  private final Verifier.Options options;
  private final Findings findings;

  KeyedCheck(Pair pair, CatchUp catchUp, Verifier.Options options, Findings findings) {
    this.pair = pair;
    this.catchUp = catchUp;
    this.options = options;
    this.findings = findings;
  }

  void run() {
    // Extra rows go first. A repair then frees their keys and unique values for the others.
    try (Spool<Suspect> extra = new Spool<>(Suspect::read);
        Spool<Suspect> others = new Spool<>(Suspect::read);
        Spool<Suspect> open = new Spool<>(Suspect::read)) {
      scan(
          row ->
              (row.surplus() < 0 ? extra : others)
                  .add(new Suspect(row.name(), row.weight(), null)));
      inBatches(
          List.of(extra, others), batch -> judge(batch, Reach.UNKNOWN, Map.of(), false, open));
      decide(open, 1);
    }
  }

  private void scan(Consumer<Sighting> unmatched) {
    try (Pairing pairing = new Pairing(unmatched);
        Scan source = pair.scanSource(options.range(), options.rate(), false);
        Scan target = pair.scanTarget(options.range(), options.rate())) {
      while (!source.hasEnded() || !target.hasEnded()) {
        boolean fromSource = target.hasEnded() || (!source.hasEnded() && !pairing.isSourceAhead());
        List<Sighting> page = (fromSource ? source : target).next();
        page.forEach(pairing::add);
        findings.read(fromSource ? page.size() : 0);
      }
      pairing.finish();
    }
  }

  private void decide(Spool<Suspect> suspects, int round) {
    if (suspects.isEmpty()) {
      return;
    }
    Reach reach = catchUp.await(pair.schema.name());
    Map<String, String> parked = new HashMap<>();
    catchUp
        .parked(pair.schema.name())
        .forEach(
            (key, cause) -> {
              if (key.columns().equals(pair.schema.key())) {
                parked.put(pair.identity(key), cause);
              }
            });
    try (Spool<Suspect> open = new Spool<>(Suspect::read)) {
      inBatches(List.of(suspects), batch -> judge(batch, reach, parked, round == ROUNDS, open));
      decide(open, round + 1);
    }
  }

  private void inBatches(List<Spool<Suspect>> spools, Consumer<List<Suspect>> work) {
    int most = Math.min(BATCH_KEYS, options.rate());
    Pace pace = new Pace(options.rate());
    List<Suspect> batch = new ArrayList<>();
    long[] bytes = {0};
    Runnable flush =
        () -> {
          pace.await();
          work.accept(batch);
          pace.count(batch.size());
          batch.clear();
          bytes[0] = 0;
        };
    for (Spool<Suspect> spool : spools) {
      spool.drain(
          suspect -> {
            batch.add(suspect);
            bytes[0] += suspect.weight();
            if (batch.size() >= most || bytes[0] >= BATCH_BYTES) {
              flush.run();
            }
          });
    }
    if (!batch.isEmpty()) {
      flush.run();
    }
  }

  private void judge(
      List<Suspect> batch,
      Reach reach,
      Map<String, String> parked,
      boolean last,
      Spool<Suspect> open) {
    List<Reading> readings =
        pair.read(
            batch.stream().map(suspect -> new Key(pair.schema.key(), suspect.key())).toList());
    List<Reading> toMend = new ArrayList<>();
    List<Boolean> confirmed = new ArrayList<>();
    for (int i = 0; i < batch.size(); i++) {
      Reading reading = readings.get(i);
      Look earlier = batch.get(i).look();
      String cause = parked.get(pair.identity(reading.key()));
      Verdict verdict =
          earlier != null
              ? reading.look().after(earlier, reach, cause != null, last)
              : reading.look().isEqual() ? Verdict.EQUAL : Verdict.OPEN;
      switch (verdict) {
        case EQUAL -> {}
        case OPEN ->
            open.add(new Suspect(reading.key().values(), batch.get(i).weight(), reading.look()));
        case CHANGING -> findings.changing();
        case PARKED -> findings.parked(reading.key(), String.valueOf(cause));
        case WRONG, UNCONFIRMED -> {
          toMend.add(reading);
          confirmed.add(verdict == Verdict.WRONG);
        }
      }
    }
    Map<Key, String> failures = options.repair() ? new Repair(pair).mend(toMend) : Map.of();
    for (int i = 0; i < toMend.size(); i++) {
      Reading reading = toMend.get(i);
      String failure = failures.get(reading.key());
      findings.differs(reading, confirmed.get(i), options.repair() && failure == null, failure);
    }
  }
}
