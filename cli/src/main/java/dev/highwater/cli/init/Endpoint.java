package dev.highwater.cli.init;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A section's URL and account, as they will be written. Each secret becomes a variable. */
final class Endpoint {
  private static final Pattern SECRET = Pattern.compile("(?i)pass|pwd|secret|token|credential");

  private final String section;
  private final String address;
  private final List<String> parameters = new ArrayList<>();
  private final Map<String, String> variables = new LinkedHashMap<>();
  private @Nullable String user;
  private @Nullable String password;

  /** Takes a URL with no account and no parameters. */
  Endpoint(String section, String address) {
    this.section = section;
    this.address = address;
  }

  boolean isMySql() {
    return address.startsWith("jdbc:mysql:");
  }

  /** Returns the database that the URL names, which may be empty. */
  String database() {
    return address.substring(address.lastIndexOf('/') + 1);
  }

  void user(String written) {
    user = written;
  }

  void password(String secret) {
    password = variable("password", secret);
  }

  /** Takes the value as a URL holds it. */
  void parameter(String name, String value) {
    parameters.add(name + "=" + (SECRET.matcher(name).find() ? variable(name, value) : value));
  }

  /** Returns the value of each variable that the section refers to. */
  Map<String, String> variables() {
    return variables;
  }

  /** Returns the name of the variable for one of this section's secrets. */
  String variableFor(String name) {
    return (section + "_" + name.replaceAll("(?<=[a-z])(?=[A-Z])|\\W", "_"))
        .toUpperCase(Locale.ROOT);
  }

  private String variable(String name, String value) {
    variables.put(variableFor(name), value);
    return "${" + variableFor(name) + "}";
  }

  List<String> lines() {
    String url =
        "  url: "
            + Yaml.scalar(
                address + (parameters.isEmpty() ? "" : "?" + String.join("&", parameters)));
    if (address.startsWith("bigquery:")) {
      return List.of(section + ":", url, "  # It takes Application Default Credentials.");
    }
    return List.of(
        section + ":",
        url,
        user == null ? "  # user: USER" : "  user: " + Yaml.scalar(user),
        password == null
            ? "  # password: ${" + variableFor("password") + "}"
            : "  password: " + password);
  }

  /** Returns Connector/J's name for a TLS mode of MySQL's or MariaDB's clients. */
  static String mySqlTlsMode(String mode) {
    String name = mode.toUpperCase(Locale.ROOT).replace('-', '_');
    return switch (name) {
      case "DISABLE" -> "DISABLED";
      case "TRUST", "REQUIRE" -> "REQUIRED";
      case "VERIFY_FULL" -> "VERIFY_IDENTITY";
      default -> name;
    };
  }
}
