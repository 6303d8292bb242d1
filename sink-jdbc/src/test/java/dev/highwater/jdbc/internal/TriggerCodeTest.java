package dev.highwater.jdbc.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.TableName;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TriggerCodeTest {
  private static final TableName POSTS = TableName.parse("shop.posts");
  private static final Map<String, String> ROUTINES =
      Map.of(
          "outer", "perform inner(1); perform outer(2)",
          "inner", "delete from posts",
          "harmless", "select harmless(id) from posts");

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      textBlock =
          """
          update posts set n = n + 1 => true
          UPDATE ONLY "shop" . "posts" p SET n = 1 => true
          insert ignore into `shop`.`Posts`(id) values (1) => true
          replace posts values (1) => true
          merge into/* it */posts using x => true
          truncate table posts => true
          execute 'update posts set n = 1' => true
          raise notice '--'; delete from posts => true
          perform shop."outer"(new.id) => true
          call shop.INNER => true
          perform harmless(1) => false
          insert into log select * from posts for update => false
          update audit.posts set n = 1 => false
          update posts_log set n = 1 => false
          null; -- update posts => false
          """)
  void aTableCountsIfTheCodeOrARoutineOfItsWritesIt(String code, boolean writes) {
    assertThat(
            TriggerCode.writes(
                code,
                List.of(POSTS),
                names -> names.stream().map(ROUTINES::get).filter(Objects::nonNull).toList()))
        .isEqualTo(writes ? List.of(POSTS) : List.of());
  }
}
