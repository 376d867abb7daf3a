package dev.reprise.engine.local;

import java.util.List;
import java.util.stream.Collectors;

/** The files that the {@code java} command reads for an argument that starts with {@code @}. */
final class ArgumentFiles {
  private ArgumentFiles() {}

  static String textOf(List<String> arguments) {
    return arguments.stream()
        .map(text -> text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n"))
        .map(escaped -> '"' + escaped + "\"\n")
        .collect(Collectors.joining());
  }
}
