package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.cli.config.Database;
import dev.highwater.cli.config.Need;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A connector stands for the source here, since that takes no server. */
class InitUrlTest {
  @TempDir Path dir;
  private String connector;

  @BeforeEach
  void writeConnector() throws IOException {
    connector =
        "--from-debezium="
            + Files.writeString(
                dir.resolve("connector.json"),
                "{\"connector.class\": \"MySqlConnector\", \"database.hostname\": \"source\"}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          postgres://w:hunter2@h/db => jdbc:postgresql://h/db => w
          postgresql+psycopg://w%40x:hunter2@h:1,[::1]:2/db?sslmode=require => jdbc:postgresql://h:1,[::1]:2/db?sslmode=require => w@x
          postgres://w@x:hunter2@hunter2/hunter2?#%:@h/db => jdbc:postgresql://h/db => w@x
          postgres://w:123/hunter2@h/db => jdbc:postgresql://h/db => w
          jdbc:postgresql://h/db?user=w@x&password=hunter2&ssl=true => jdbc:postgresql://h/db?ssl=true => w@x
          jdbc:postgresql://h/db?password=hunter2&sslpassword=hunter2& => jdbc:postgresql://h/db?sslpassword=other =>
          mysql://w:hunter2@h:3307/db?ssl-mode=required => jdbc:mysql://h:3307/db?sslMode=REQUIRED => w
          jdbc:mariadb://h/db?password=hunter2&sslMode=verify-full => jdbc:mysql://h/db?sslMode=VERIFY_IDENTITY =>
          """)
  void takesTheAccountOutOfAUrl(String typed, String url, String user) throws IOException {
    Init init = Init.with(connector, "--target", typed);

    assertThat(init.out() + init.err()).doesNotContain("hunter2");
    Database target =
        init.read(dir, Map.of("TARGET_PASSWORD", "set", "TARGET_SSLPASSWORD", "other"), Need.TARGET)
            .target()
            .orElseThrow()
            .database()
            .orElseThrow();
    assertThat(target.url().value()).isEqualTo(url);
    assertThat(target.user().orElse(null)).isEqualTo(user);
    assertThat(target.password()).contains("set");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          --name=a => Give one source
          a b postgres://w:hunter2@h/db => Give one source
          oracle://w:hunter2@h/db => The source's URL is not of a form
          bigquery://p/d => The source's URL is not of a form
          postgres://w:hunter2@h => names no database
          postgres://w:hunter2@h:99999/db => source.url: The URL is not
          postgres://w:a@hunter2/x?a=b@h/db => where its password ends
          postgres://h/db jdbc:postgresql://h/db;password=hunter2 => The target's URL is not of a form
          postgres://w:hunter2@h/db postgres://h:5432/db => source's own database
          postgres://h/db --rocketmq=h => rocketmq.name-server: The name server's address
          """)
  void refusesWrongUsageBeforeItConnects(String line, String cause) {
    Init init = Init.with(line.split(" ", -1));

    assertThat(init.status()).isEqualTo(2);
    assertThat(init.out()).isEmpty();
    assertThat(init.err()).contains(cause).doesNotContain("hunter2", "Exception");
  }

  @Test
  void writesAFileButNeverOverAnother() throws IOException {
    Path file = dir.resolve("shop.yaml");

    assertThat(Init.with(connector, "--name=first", "-o", file.toString()).status()).isZero();
    Init again = Init.with(connector, "--name=second", "-o", file.toString());

    assertThat(again.status()).isEqualTo(2);
    assertThat(again.err()).contains("This exists");
    assertThat(file).content().contains("name: first");
  }
}
