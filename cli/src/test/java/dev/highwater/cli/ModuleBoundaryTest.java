package dev.highwater.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each module may use only what is listed for it. A rule that matches no class fails. */
class ModuleBoundaryTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.highwater");

  private static final String API = "dev.highwater";
  private static final String SPI = "dev.highwater.spi..";
  private static final String FORMATS = "dev.highwater.formats..";
  private static final String ACCESS = "dev.highwater.rocketmq..";
  private static final String RUNTIME = "dev.highwater.runtime..";
  private static final String JACKSON = "com.fasterxml.jackson..";
  private static final String ROCKETMQ = "org.apache.rocketmq..";
  private static final String LOGGING = "org.slf4j..";
  private static final String POSTGRES = "org.postgresql..";

  @Test
  void theApiUsesOnlyTheJdk() {
    mayUse(API, "dev.highwater.internal");
    mayUse(SPI);
  }

  @Test
  void formatsUseOnlyJackson() {
    mayUse(FORMATS, JACKSON);
  }

  @Test
  void brokerAccessUsesOnlyTheClient() {
    mayUse(ACCESS, ROCKETMQ, "io.netty..", LOGGING);
  }

  @Test
  void sinksKnowNothingOfRocketMqOrJson() {
    mayUse("dev.highwater.jdbc..", "com.zaxxer.hikari..", POSTGRES, LOGGING);
    mayUse("dev.highwater.bigquery..", "com.google..", "io.grpc", LOGGING);
    mayUse("dev.highwater.redis..", "redis.clients..", "org.apache.commons.pool2..", LOGGING);
  }

  @Test
  void theRuntimeKnowsNoSinkAndNoSql() {
    mayUse(
        RUNTIME,
        FORMATS,
        ACCESS,
        ROCKETMQ,
        JACKSON,
        "dev.highwater.internal",
        "io.github.resilience4j..",
        "io.micrometer..",
        LOGGING);
    noClasses()
        .that()
        .resideInAPackage(RUNTIME)
        .should()
        .dependOnClassesThat()
        .haveNameMatching("javax?\\.sql\\.(?!Connection$).*")
        .check(PRODUCT);
  }

  @Test
  void theAgentKnowsNoSink() {
    mayUse(
        "dev.highwater.capture..",
        FORMATS,
        ACCESS,
        ROCKETMQ,
        POSTGRES,
        JACKSON,
        LOGGING,
        "com.mysql..",
        "io.micrometer..",
        "io.debezium..",
        "com.github.shyiko..",
        "com.github.luben.zstd",
        "org.apache.kafka.connect.data");
    noClasses()
        .that()
        .resideInAPackage("dev.highwater.capture..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching("dev\\.highwater\\.spi\\.(Sink|Ledger).*")
        .check(PRODUCT);
  }

  @Test
  void localServersKnowNothingOfHighwater() {
    noClasses()
        .that()
        .resideInAPackage("dev.highwater.servers..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching("dev\\.highwater\\.(?!servers\\.).*")
        .check(PRODUCT);
  }

  @Test
  void theCommandUsesOnlyWhatAServiceCould() {
    noClasses()
        .that()
        .resideInAPackage("dev.highwater.cli..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("dev.highwater..internal..", FORMATS, ROCKETMQ)
        .check(PRODUCT);
  }

  private static void mayUse(String module, String... others) {
    List<String> always = List.of(module, API, SPI, "java..", "javax..", "org.jspecify..");
    classes()
        .that()
        .resideInAPackage(module)
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            Stream.concat(always.stream(), Stream.of(others)).toArray(String[]::new))
        .check(PRODUCT);
  }
}
