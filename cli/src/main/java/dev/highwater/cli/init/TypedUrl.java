package dev.highwater.cli.init;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.highwater.cli.config.ConfigurationException;
import java.net.URLDecoder;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A URL as people have it at hand: JDBC's, libpq's or a hosting service's. No error quotes it.
 *
 * @param user outranks the URL's
 */
public record TypedUrl(String text, @Nullable String user) {
  private static final String HOST = "(?:\\[[0-9a-fA-F:.]+\\]|[\\w.-]+)(?::\\d{1,5})?";
  private static final Pattern SHAPE =
      Pattern.compile(
          "(?i)(?:jdbc:)?(?<kind>postgres|postgresql|mysql|mariadb)(?:\\+\\w+)?://"
              + "(?:(?<user>[^:/?]*?)(?::(?<password>.*?))?@)??"
              + ("(?<hosts>" + HOST + "(?:," + HOST + ")*)")
              + "(?:/(?<database>[^/?@&;=]*))?(?:\\?(?<parameters>(?:[\\w.-]+=[^&]*+&?)*+))?");
  private static final Pattern DATASET = Pattern.compile("bigquery://[\\w.:-]+/\\w+");

  /** A password that the URL lacks is taken from the section's variable, if that is set. */
  Endpoint endpoint(String section, Map<String, String> environment) {
    String url = text.strip();
    if (section.equals("target") && DATASET.matcher(url).matches()) {
      return new Endpoint(section, url);
    }
    Matcher parts = SHAPE.matcher(url);
    if (!parts.matches()) {
      throw refusal(
          section,
          "is not of a form that Highwater knows. Write postgres://USER@HOST:PORT/DATABASE, mysql://USER@HOST:PORT/DATABASE"
              + (section.equals("target") ? ", bigquery://PROJECT/DATASET" : "")
              + " or a jdbc: URL of PostgreSQL or MySQL.");
    }
    boolean postgres = parts.group("kind").toLowerCase(Locale.ROOT).startsWith("postgres");
    String database = part(parts, "database");
    if (database.isEmpty() && (postgres || section.equals("target"))) {
      throw refusal(section, "names no database. End it with /DATABASE.");
    }
    String parameters = part(parts, "parameters");
    if (parts.group("password") != null && parameters.contains("@")) {
      throw refusal(section, "does not show where its password ends. Write each other @ as %40.");
    }
    Endpoint endpoint =
        new Endpoint(
            section,
            "jdbc:%s://%s/%s"
                .formatted(
                    postgres ? "postgresql" : "mysql",
                    parts.group("hosts"),
                    Yaml.literal(database)));
    String exported = environment.get(endpoint.variableFor("password"));
    if (exported != null) {
      endpoint.password(exported);
    }
    // Before the @, a + stands for itself.
    take(endpoint, "user", part(parts, "user").replace("+", "%2B"));
    take(endpoint, "password", part(parts, "password").replace("+", "%2B"));
    for (String parameter : parameters.split("&", -1)) {
      String[] pair = parameter.split("=", 2);
      take(endpoint, pair[0], pair[pair.length - 1]);
    }
    if (user != null) {
      endpoint.user(Yaml.literal(user));
    }
    return endpoint;
  }

  private static void take(Endpoint endpoint, String name, String value) {
    if (value.isEmpty()) {
      return;
    }
    if (name.equals("user")) {
      endpoint.user(Yaml.literal(decoded(value)));
    } else if (name.equals("password")) {
      endpoint.password(decoded(value));
    } else if (endpoint.isMySql() && name.matches("(?i)ssl[-_]?mode")) {
      // The driver would pass over any other spelling, and then not insist on TLS.
      endpoint.parameter("sslMode", Yaml.literal(Endpoint.mySqlTlsMode(value)));
    } else {
      endpoint.parameter(name, Yaml.literal(value));
    }
  }

  /** A % that starts no escape is taken as it is, since passwords are pasted unescaped. */
  static String decoded(String text) {
    return URLDecoder.decode(text.replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
  }

  private static String part(Matcher parts, String name) {
    String part = parts.group(name);
    return part == null ? "" : part;
  }

  private static ConfigurationException refusal(String section, String why) {
    return new ConfigurationException("The " + section + "'s URL " + why);
  }

  @Override
  public String toString() {
    return "a URL";
  }
}
