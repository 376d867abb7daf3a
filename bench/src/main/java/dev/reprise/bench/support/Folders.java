package dev.reprise.bench.support;

import dev.reprise.recovery.LocalFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Operations on local folders. */
public final class Folders {
  private Folders() {}

  /** The folder's entries, in order of name. */
  public static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.sorted().toList();
    }
  }

  /** Deletes the folder, if it exists, without following links. */
  public static void delete(Path folder) throws IOException {
    new LocalFolder(folder).deleteAll();
  }

  /** Makes the folder exist and be empty. */
  public static Path recreate(Path folder) throws IOException {
    delete(folder);
    return Files.createDirectories(folder);
  }
}
