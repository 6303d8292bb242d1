package dev.highwater.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.highwater.Change;
import dev.highwater.OnChange;
import dev.highwater.capture.Capture;
import dev.highwater.capture.postgres.PostgresSource;
import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.runtime.Pipeline;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import io.micrometer.core.instrument.MeterRegistry;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Transactional;

/** A whole application, behind a real source, agent and broker. */
class StarterIT {
  record Order(int id, BigDecimal total) {}

  static class Billing {
    private final JdbcClient jdbc;

    Billing(JdbcClient jdbc) {
      this.jdbc = jdbc;
    }

    @OnChange("public.orders")
    @Transactional
    void bill(Change.Insert<Order> order) {
      jdbc.sql("update revenue set total = total + ?").param(order.row().total()).update();
    }
  }

  private final String nameServer = LocalBroker.shared().nameServer();
  private final LocalDatabase source = LocalPostgres.shared().createDatabase("shop");
  private final LocalDatabase target = LocalPostgres.shared().createDatabase("billing");

  @Test
  void billsAndMirrorsAndShowsAFailureInHealthAndMeters(@TempDir Path dir) {
    source.execute(
        "create table orders (id int primary key, total numeric(8, 2))",
        "insert into orders values (1, 1000)");
    target.execute(
        "create table revenue (total numeric constraint modest check (total < 100))",
        "insert into revenue values (0)");
    var capture =
        Capture.named("shop")
            .from(PostgresSource.at(source.url()).user(source.user()))
            .to(BrokerAccess.at(nameServer))
            .stateDir(dir);
    Pipeline pipeline;
    try (var agent = capture.start();
        var application =
            Applications.on(target, Applications.WithJdbc.class, Billing.class)
                .run(
                    "--highwater.name=billing",
                    "--highwater.rocketmq.name-server=" + nameServer,
                    "--highwater.rocketmq.topic=shop",
                    "--highwater.target.tables=public.orders",
                    "--highwater.tables[public.orders].target=public.copies",
                    "--spring.jmx.enabled=true",
                    "--management.endpoint.health.show-details=always")) {
      pipeline = application.getBean(Pipeline.class);
      MeterRegistry meters = application.getBean(MeterRegistry.class);
      eventually(() -> assertThat(target.query("select id from copies")).containsExactly("1"));

      source.execute("insert into orders values (2, 9.90)");
      eventually(
          () -> assertThat(target.query("select total from revenue")).containsExactly("9.90"));
      eventually(() -> assertThat(health(application, "status.code")).isEqualTo("UP"));

      source.execute("insert into orders values (3, 100)");
      eventually(() -> assertThat(health(application, "status.code")).isEqualTo("DOWN"));
      assertThat(health(application, "details")).contains("Billing.bill", "(id=3)", "modest");
      assertThat(
              meters
                  .get("highwater.state")
                  .tags("pipeline", "billing", "state", "blocked")
                  .gauge()
                  .value())
          .isOne();

      assertThat(meters.get("highwater.changes.parked").gauge().value()).isZero();
      assertThat(meters.get("highwater.changes.refused").functionCounter().count()).isZero();

      target.execute("alter table revenue drop constraint modest");
      eventually(
          () ->
              assertThat(meters.get("highwater.changes.handled").functionCounter().count())
                  .isEqualTo(2));
      assertThat(target.query("select total from revenue")).containsExactly("109.90");
    }
    assertThat(pipeline.status().state()).isEqualTo(Pipeline.State.CLOSED);
  }

  /** Asks Actuator's endpoint, whose classes are not the same in Boot 3 and Boot 4. */
  private static String health(ConfigurableApplicationContext application, String part) {
    return String.valueOf(
        new SpelExpressionParser()
            .parseExpression("healthForPath('highwater')." + part)
            .getValue(application.getBean("healthEndpoint")));
  }

  private static void eventually(ThrowingRunnable assertion) {
    // The mirrored table is missing at first.
    await()
        .atMost(Duration.ofSeconds(40))
        .ignoreException(IllegalStateException.class)
        .untilAsserted(assertion);
  }
}
