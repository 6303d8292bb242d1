package dev.highwater.benchmarks;

import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The figures of this and earlier invocations. */
final class Results {
  private static final JsonMapper JSON = new JsonMapper();

  private final Map<Figure.Of, Figure> figures = new LinkedHashMap<>();

  /** A missing file holds no figures. */
  static Results read(Path file) throws IOException {
    Results results = new Results();
    if (Files.exists(file)) {
      for (Figure figure : JSON.readValue(file.toFile(), Figure[].class)) {
        results.add(figure);
      }
    }
    return results;
  }

  void add(Figure figure) {
    figures.put(figure.of(), figure);
  }

  Optional<Figure> find(Figure.Of of) {
    return Optional.ofNullable(figures.get(of));
  }

  Collection<Figure> all() {
    return figures.values();
  }

  void write(Path file) throws IOException {
    Path next = Path.of(file + ".next");
    Files.createDirectories(next.toAbsolutePath().getParent());
    JSON.writerWithDefaultPrettyPrinter().writeValue(next.toFile(), figures.values());
    Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
  }
}
