package dev.reprise.bench.support;

import java.nio.file.Path;
import java.util.List;

/** Starts JVMs of the Java that the report names. */
public final class Java {
  private Java() {}

  public static ProcessBuilder command(String... arguments) {
    ProcessBuilder command =
        new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.command().addAll(List.of(arguments));
    return command;
  }
}
