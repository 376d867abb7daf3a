package dev.reprise.bench.support;

import java.io.IOException;
import java.nio.file.Path;

/** Compiles the programs in {@code bench/peers}, whose libraries the build does not fetch. */
public final class PeerPrograms {
  private PeerPrograms() {}

  public static String className(String program) {
    return "dev.reprise.bench.peers." + program;
  }

  /** The command that leaves the program's classes in the folder, which it empties first. */
  public static ProcessBuilder compiler(
      Project project, String program, String classPath, Path classes) throws IOException {
    return new ProcessBuilder(
        Path.of(System.getProperty("java.home"), "bin", "javac").toString(),
        "-proc:none",
        "-cp",
        project.benchJar() + ":" + classPath,
        "-d",
        Folders.recreate(classes).toString(),
        project.peers().resolve(program + ".java").toString());
  }
}
