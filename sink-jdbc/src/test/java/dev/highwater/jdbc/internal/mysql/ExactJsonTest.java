package dev.highwater.jdbc.internal.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ExactJsonTest {
  private static final String LONG = "0.12345678901234567890";

  @Test
  void aNameThatComesTwiceMattersOnlyBesideALongNumber() {
    String twice = "{\"a\": 1e2, \"a\": %s}";
    assertThat(ExactJson.of(twice.formatted("2"), false)).isEqualTo(twice.formatted("2"));
    assertThat(ExactJson.of(twice.formatted(LONG), false)).isNull();
    assertThat(ExactJson.of("{\"a/\\n\": " + LONG + ", \"\\u0061\\/\\u000a\": 5}", false)).isNull();
    assertThat(ExactJson.of("[{\"a\": 1}, {\"a\": " + LONG + "}]", false))
        .extracting("expression")
        .isEqualTo("json_replace(?,'$[1].\"a\"'," + LONG + ")");
  }

  @Test
  void aNumberThatNeitherADecimalNorADoubleHoldsIsRefused() {
    assertThat(ExactJson.of("1".repeat(65), false)).isInstanceOf(ExactJson.class);
    assertThat(ExactJson.of("1".repeat(66), false)).isNull();
    assertThat(ExactJson.of("1".repeat(1_000_000), false)).isNull();
    assertThat(ExactJson.of("1e999", false)).isNull();
  }

  @Test
  void pathsMayNotDwarfTheirDocument() {
    String document = "{\"" + "n".repeat(10_000) + "\": [%s0]}";
    assertThat(ExactJson.of(document.formatted((LONG + ",").repeat(100)), false))
        .isInstanceOf(ExactJson.class);
    assertThat(ExactJson.of(document.formatted((LONG + ",").repeat(200)), false)).isNull();
  }
}
