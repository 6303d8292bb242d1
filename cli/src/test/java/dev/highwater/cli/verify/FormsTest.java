package dev.highwater.cli.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.spi.MirroredTable.Likeness;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          NUMBER          | 100                   | 100.00                    | 100.01
          NUMBER          | NaN                   | NaN                       | Infinity
          FLOAT32         | 0.1                   | 0.100000001               | 0.10000001
          FLOAT64         | 1.0E23                | 1e+23                     | 1.0000000000000001e23
          PADDING         | 'a'                   | 'a  '                     | ' a'
          JSON            | {"a":1.0,"b":[null]}  | { "b": [null], "a": 1 }   | {"a":"1","b":[null]}
          JSON            | ["a,b"]               | ["\\u0061,b"]             | ["a","b"]
          JSON            | 0.10000000000000001   | 0.100000000000000010      | 0.1
          JSON_OF_DOUBLES | 0.10000000000000001   | 0.1                       | 0.2
          JSON_OF_DOUBLES | 9007199254740993      | 9007199254740993          | 9007199254740992
          """)
  void oneValueHasOneFormThatNoOtherHas(Likeness likeness, String text, String same, String other) {
    assertThat(Forms.of(likeness, text))
        .isEqualTo(Forms.of(likeness, same))
        .isNotEqualTo(Forms.of(likeness, other));
  }
}
