package dev.highwater.jdbc.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.TableName;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TriggerCodeTest {
  private static final TableName POSTS = TableName.parse("shop.posts");
  private static final Map<String, List<String>> ROUTINES =
      Map.of(
          "outer", List.of("perform inner(1); perform outer(2)"),
          "inner", List.of("select 1", "delete from posts"),
          "harmless", List.of("select harmless(id) from posts"),
          "here",
              List.of(
                  "LANGUAGE sql\n SET search_path TO 'audit', 'shop'\nAS $$delete from posts$$"),
          "elsewhere",
              List.of("LANGUAGE sql\n SET search_path TO 'audit'\nAS $$delete from posts$$"));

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
          perform here() => true
          update m join posts p on p.id = m.id set p.n = 1 => true
          update m, posts set posts.n = 1 => true
          delete p from posts p join m using (id) => true
          perform harmless(1) => false
          perform elsewhere() => false
          insert into log values ('UPDATE posts') => false
          insert into stats values (1) on duplicate key update posts = posts + 1 => false
          update stats set n = (select count(*) from posts) => false
          delete from log where id in (select id from posts) => false
          if tg_op = 'DELETE' then select id from posts; end if => false
          insert into log select * from posts for update => false
          update audit.posts set n = 1 => false
          update posts_log set n = 1 => false
          null; -- update posts => false
          """)
  void aTableCountsIfTheCodeOrARoutineOfItsWritesIt(String code, boolean writes) {
    assertThat(new TriggerCode(List.of(POSTS), ROUTINES).writtenBy(code))
        .isEqualTo(writes ? List.of(POSTS) : List.of());
  }
}
