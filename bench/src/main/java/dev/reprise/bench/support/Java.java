package dev.reprise.bench.support;

import dev.reprise.engine.local.ThisJava;
import java.util.List;

/** Starts JVMs of the Java that the report names. */
public final class Java {
  private Java() {}

  public static ProcessBuilder command(String... arguments) {
    ProcessBuilder command = new ProcessBuilder(ThisJava.COMMAND);
    command.command().addAll(List.of(arguments));
    return command;
  }
}
