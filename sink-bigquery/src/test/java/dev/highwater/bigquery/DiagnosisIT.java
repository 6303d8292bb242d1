package dev.highwater.bigquery;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.bigquery.Field;
import com.google.cloud.bigquery.Schema;
import com.google.cloud.bigquery.StandardSQLTypeName;
import com.google.cloud.bigquery.StandardTableDefinition;
import com.google.cloud.bigquery.TableInfo;
import dev.highwater.TableSchema;
import dev.highwater.spi.Verdict;
import java.util.List;
import org.junit.jupiter.api.Test;

class DiagnosisIT extends SinkFixture {
  private static List<String> findings(BigQuerySink of, TableSchema... tables) {
    return of.diagnose("test", List.of(tables)).stream()
        .flatMap(verdict -> verdict.findings().stream().map(each -> verdict.check() + ": " + each))
        .toList();
  }

  @Test
  void isCleanAndCreatesNothingBeforeAndAfterTheFirstStart() {
    assertThat(findings(sink, orders)).isEmpty();
    assertThat(server.rest().getDataset(dataset)).isNull();
    write(open(sink), put(orders, "1", "a"));
    assertThat(sink.diagnose("test", List.of(orders, table("shop.later", "id:INT64"))))
        .extracting(Verdict::level)
        .containsOnly(Verdict.Level.OK);
    assertThat(conditions.requests("POST table")).noneMatch(request -> request.contains("later"));
  }

  @Test
  void datasetThatIsElsewhereOrForbidden() {
    open(sink);
    assertThat(findings(sink.location("EU"))).singleElement().asString().contains("is in US");
    conditions.refuse("get dataset", 403, "accessDenied");
    assertThat(findings(sink)).singleElement().asString().contains("dataset: ", "dataEditor");
  }

  @Test
  void permissions() {
    open(sink);
    conditions.refuse("query SELECT 1", 403, "accessDenied");
    assertThat(findings(sink)).singleElement().asString().contains("permissions: ", "jobUser");
    conditions.withhold("bigquery.tables.updateData");
    assertThat(findings(sink))
        .singleElement()
        .asString()
        .contains("lacks bigquery.tables.updateData in", "dataEditor");
    conditions.withhold("bigquery.");
    assertThat(findings(sink)).singleElement().asString().contains("bigquery.tables.getData");
  }

  @Test
  void namesThatAreTakenOrClash() {
    open(sink);
    Schema theirs = Schema.of(Field.of("n", StandardSQLTypeName.INT64));
    server.rest().create(TableInfo.of(id("orders"), StandardTableDefinition.of(theirs)));
    assertThat(findings(sink, orders)).singleElement().asString().contains("which is taken");
    assertThat(findings(sink.table("shop.orders", "mirrored"), orders)).isEmpty();
    assertThat(
            findings(sink, table("a.items", "id:INT64", "ID:TEXT"), table("b.items", "id:INT64")))
        .satisfiesExactly(
            first -> assertThat(first).contains("ignores case"),
            second -> assertThat(second).contains("a.items and b.items would both be items"));
  }
}
