package dev.highwater.cli.verify;

import dev.highwater.cli.verify.CatchUp.Reach;
import dev.highwater.spi.KeyRange;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Compares a table that has no key, by how often each side holds each row. Rows are only added. So
 * the source must have all that the target had earlier, and once the target has caught up it must
 * have all that the source had.
 */
record AppendOnlyCheck(Pair pair, CatchUp catchUp, Verifier.Options options, Findings findings) {
  void run() {
    AtomicLong unmatched = new AtomicLong();
    try (Pairing pairing = new Pairing(row -> unmatched.incrementAndGet())) {
      readTarget(pairing::add);
      readSource(
          false,
          row -> {
            pairing.add(row);
            findings.read(1);
          });
      pairing.finish();
    }
    if (unmatched.get() > 0) {
      decide();
    }
  }

  private void decide() {
    // This wait lets a truncate or a copy arrive, which removes rows.
    Reach[] reach = {catchUp.await(pair.schema.name())};
    try (Pairing extra = new Pairing(row -> report(row, -row.surplus(), reach[0]));
        Pairing missing = new Pairing(row -> report(row, row.surplus(), reach[0]))) {
      readTarget(extra::add);
      readSource(
          true,
          row -> {
            extra.add(row);
            missing.add(row);
          });
      extra.finish();
      reach[0] = catchUp.await(pair.schema.name());
      readTarget(missing::add);
      missing.finish();
    }
    findings.keyless(catchUp.parked(pair.schema.name()).size());
  }

  private void report(Sighting row, long times, Reach reach) {
    if (times > 0) {
      findings.unmatched(row, times, reach != Reach.UNKNOWN);
    }
  }

  private void readSource(boolean asPrinted, Consumer<Sighting> receiver) {
    drain(pair.scanSource(KeyRange.ALL, options.rate(), asPrinted), receiver);
  }

  private void readTarget(Consumer<Sighting> receiver) {
    drain(pair.scanTarget(KeyRange.ALL, options.rate()), receiver);
  }

  private static void drain(Scan scan, Consumer<Sighting> receiver) {
    try (scan) {
      while (!scan.hasEnded()) {
        scan.next().forEach(receiver);
      }
    }
  }
}
