package dev.reprise.engine.local;

import java.nio.file.Path;

/** The Java that runs this process, and so its children. */
public final class ThisJava {
  static final Path HOME = Path.of(System.getProperty("java.home"));
  public static final String COMMAND = HOME.resolve("bin/java").toString();

  private ThisJava() {}
}
