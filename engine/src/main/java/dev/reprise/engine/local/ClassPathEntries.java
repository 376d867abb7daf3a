package dev.reprise.engine.local;

import static java.util.Objects.requireNonNull;

import dev.reprise.recovery.LocalFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What the entries of a class path stand for. */
public final class ClassPathEntries {
  private ClassPathEntries() {}

  /** The entry itself if it exists, or the jars that its wildcard matches. */
  public static List<Path> expand(Path entry) throws IOException {
    if (!entry.endsWith("*")) {
      return Files.exists(entry) ? List.of(entry) : List.of();
    }
    Path folder = requireNonNull(entry.toAbsolutePath().getParent());
    return Files.isDirectory(folder)
        ? new LocalFolder(folder)
            .list().stream()
                .filter(name -> name.endsWith(".jar") || name.endsWith(".JAR"))
                .sorted()
                .map(folder::resolve)
                .filter(Files::exists)
                .toList()
        : List.of();
  }
}
