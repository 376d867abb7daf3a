package dev.reprise.system.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileUtil;

/** Reads and spoils the files of a run. */
public final class Folders {
  private Folders() {}

  public static List<String> names(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    }
  }

  static List<Path> parts(Path output) throws IOException {
    return names(output).stream()
        .filter(name -> name.startsWith("part-"))
        .map(output::resolve)
        .toList();
  }

  public static List<String> partLines(Path output) throws IOException {
    List<String> lines = new ArrayList<>();
    for (Path part : parts(output)) {
      lines.addAll(Files.readAllLines(part));
    }
    return lines;
  }

  /** What lies below a folder and has a name that matches. A running job may be moving files. */
  public static List<Path> find(Path folder, String namePattern) throws IOException {
    while (true) {
      try (Stream<Path> files = Files.walk(folder)) {
        return files
            .filter(file -> file.getFileName().toString().matches(namePattern))
            .sorted()
            .toList();
      } catch (UncheckedIOException e) {
        if (!(e.getCause() instanceof NoSuchFileException)) {
          throw e;
        }
      }
    }
  }

  static void delete(Path folder) {
    assertThat(folder).exists();
    assertThat(FileUtil.fullyDelete(folder.toFile())).isTrue();
  }

  static void flipMiddleByte(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length / 2] ^= 0x10;
    Files.write(file, bytes);
  }
}
