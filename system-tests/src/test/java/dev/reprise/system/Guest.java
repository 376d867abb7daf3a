package dev.reprise.system;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Starts the framework of the module {@code test-guest}, whose Reprise is the plain Maven
 * artifacts. Its folder is also its home.
 *
 * @param cluster the folder of a cluster's settings; null to run without Hadoop
 */
public record Guest(Path folder, Path cluster) {
  public static final String GREETINGS =
      "greetings: all[hello-0, hello-1, hello-2] {greetings=3, joins=1}";

  private static final Path BUILD = RepriseCommand.HOME.resolve("test-guest/target");

  public Launched start(Object target, String... jobs) throws IOException {
    List<String> classPath = new ArrayList<>(List.of(BUILD.resolve("guest.jar").toString()));
    if (cluster != null) {
      classPath.addAll(List.of(cluster.toString(), BUILD.resolve("hadoop/*").toString()));
    }
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Duser.home=" + folder,
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                String.join(File.pathSeparator, classPath),
                "dev.reprise.guest.Guest",
                folder.toString(),
                target.toString()));
    command.addAll(List.of(jobs));
    return new Launched(new ProcessBuilder(command), folder);
  }

  /** A line for each job. The program must end by itself. */
  public List<String> run(Object target, String... jobs) throws IOException, InterruptedException {
    try (Launched program = start(target, jobs)) {
      return program.expectExit(0).out().lines().toList();
    }
  }
}
