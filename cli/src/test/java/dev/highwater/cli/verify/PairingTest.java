package dev.highwater.cli.verify;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PairingTest {
  /** The smallest bound splits the files again, and the largest needs none. */
  @ParameterizedTest
  @ValueSource(longs = {3_000, 50_000, 10_000_000})
  void findsTheSameRowsHoweverLittleMemoryItHas(long bytes) {
    List<Sighting> sightings = new ArrayList<>();
    for (int key = 0; key < 2000; key++) {
      sightings.add(sighting(key, key, 1));
      sightings.add(sighting(key == 5 ? -5 : key, key == 7 ? 0 : key, -1));
    }
    Collections.shuffle(sightings, new Random(1));
    List<Sighting> unmatched = new ArrayList<>();

    try (Pairing pairing = new Pairing(bytes, 0, unmatched::add)) {
      sightings.forEach(pairing::add);
      pairing.finish();
    }

    assertThat(unmatched)
        .extracting(row -> row.name() + " " + row.surplus())
        .containsExactlyInAnyOrder("[5, [é, null]] 1", "[-5, [é, null]] -1", "[7, [é, null]] 0");
  }

  private static Sighting sighting(int key, long digest, int surplus) {
    return new Sighting(
        "k" + key,
        List.of(Integer.toString(key), Arrays.asList("é", null)),
        digest,
        1,
        surplus,
        false);
  }
}
