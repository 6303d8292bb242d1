package dev.highwater.cli.init;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.highwater.cli.config.ConfigurationException;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;

/**
 * A Debezium connector's settings. It remembers which were taken, so that none goes unmentioned.
 */
final class Connector {
  private static final int LARGEST = 4 << 20;
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_YAML_COMMENTS)
          .enable(JsonReadFeature.ALLOW_TRAILING_COMMA)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  private final Path file;
  private final Map<String, String> settings = new TreeMap<>();
  private final Set<String> taken = new HashSet<>();

  /** One setting, under the name that the file has for it. */
  record Entry(String key, String value) {
    /** Returns the name that may be shown: a hashed column's setting ends in its salt. */
    String name() {
      return key.replaceFirst("(?s)(?<=\\.salt\\.).*", "SALT");
    }

    @Override
    public String toString() {
      return name();
    }
  }

  private Connector(Path file) {
    this.file = file;
  }

  // A parser's message quotes the file, passwords included, so none is shown or kept as a cause.
  static Connector read(Path file) {
    Connector connector = new Connector(file);
    try (InputStream input = Files.newInputStream(file)) {
      byte[] bytes = input.readNBytes(LARGEST + 1);
      if (bytes.length > LARGEST) {
        throw connector.refusal("This is larger than 4 MiB. Name a connector's configuration.");
      }
      if (file.toString().endsWith(".properties")) {
        connector.addProperties(new String(bytes, UTF_8).replaceFirst("^\uFEFF", ""));
      } else {
        connector.addJson(JSON.readTree(bytes));
      }
    } catch (NoSuchFileException e) {
      throw connector.refusal("There is no such file.");
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      throw connector.refusal(
          "This is not one valid JSON document"
              + (at == null ? "" : ", at line " + at.getLineNr() + ", column " + at.getColumnNr())
              + ". Save it as UTF-8, close quotes and brackets, and write a backslash as \\\\.");
    } catch (IOException | IllegalArgumentException e) {
      throw connector.refusal("This cannot be read. Name a JSON or .properties file in UTF-8.");
    }
    return connector;
  }

  /** Debezium Server's file has a prefix before each of the connector's settings. */
  private void addProperties(String text) throws IOException {
    Properties properties = new Properties();
    properties.load(new StringReader(text));
    for (String key : properties.stringPropertyNames()) {
      add(key.replaceFirst("^debezium\\.(source\\.)?", ""), properties.getProperty(key));
    }
  }

  private void addJson(JsonNode root) {
    JsonNode config = root.path("config").isObject() ? root.path("config") : root;
    add("name", root.path("name").asText(""));
    for (Map.Entry<String, JsonNode> field : config.properties()) {
      JsonNode value = field.getValue();
      List<String> items = new ArrayList<>();
      value.forEach(item -> items.add(item.isValueNode() ? item.asText("") : item.toString()));
      add(field.getKey(), value.isContainerNode() ? String.join(",", items) : value.asText(""));
    }
  }

  private void add(String key, String value) {
    if (!value.isBlank()) {
      settings.put(key.strip(), value.strip());
    }
  }

  /** Takes the first of these settings that is set. */
  Optional<Entry> take(String... keys) {
    for (String key : keys) {
      if (settings.containsKey(key)) {
        taken.add(key);
        return Optional.of(new Entry(key, settings.get(key)));
      }
    }
    return Optional.empty();
  }

  /** Takes every setting whose name matches. */
  List<Entry> takeAll(String keys) {
    List<Entry> found = find(keys);
    found.forEach(entry -> taken.add(entry.key()));
    return found;
  }

  /** Returns every setting whose name matches, and leaves it to be listed as not carried over. */
  List<Entry> find(String keys) {
    return settings.entrySet().stream()
        .filter(setting -> setting.getKey().matches(keys))
        .map(setting -> new Entry(setting.getKey(), setting.getValue()))
        .toList();
  }

  Entry require(String key) {
    return take(key)
        .orElseThrow(
            () ->
                refusal(key + " is not set. Give one connector's settings, flat or under config."));
  }

  List<Entry> untaken() {
    return find("(?s).*").stream().filter(entry -> !taken.contains(entry.key())).toList();
  }

  ConfigurationException refusal(String message) {
    return new ConfigurationException(file + ": " + message);
  }
}
