package dev.highwater.capture.internal;

import dev.highwater.spi.JdbcUrl;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Where and as whom to connect. It prints without the password. */
public record Login(JdbcUrl url, @Nullable String user, @Nullable String password) {
  public Login withUser(String name) {
    return new Login(url, name, password);
  }

  public Login withPassword(String secret) {
    return new Login(url, user, secret);
  }

  /** Returns new properties for a driver, which say who connects. */
  public Properties account() {
    Properties properties = new Properties();
    if (user != null) {
      properties.setProperty("user", user);
    }
    if (password != null) {
      properties.setProperty("password", password);
    }
    return properties;
  }

  @Override
  public String toString() {
    return url.toString();
  }
}
