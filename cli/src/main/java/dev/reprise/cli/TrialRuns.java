package dev.reprise.cli;

import dev.reprise.engine.LogTails;
import dev.reprise.engine.local.ThisJava;
import dev.reprise.recovery.LocalFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Runs the commands that people run most, in a scratch folder, to learn which classes they load.
 */
final class TrialRuns implements AutoCloseable {
  private static final String JOB = "{\"stages\": [{\"name\": \"nothing\", \"shell\": \":\"}]}";
  private static final String LISTING = "-XX:DumpLoadedClassList=";
  private static final int QUOTED_LOG_BYTES = 2_048;

  private final String classPath;
  private final Path scratch = Files.createTempDirectory("reprise-warm-");
  private final List<Path> lists = new ArrayList<>();

  TrialRuns(String classPath) throws IOException {
    this.classPath = classPath;
  }

  /** In the form that {@code java -Xshare:dump} reads. */
  List<String> loadedClasses() throws IOException, InterruptedException {
    Files.writeString(scratch.resolve("in"), "to be or not to be\n");
    Files.writeString(scratch.resolve("job.json"), JOB);
    run(
        "example",
        "wordcount",
        "-Dreprise.state.dir=state",
        "-Dreprise.local.workers=1",
        "-Dmapred.child.java.opts='" + LISTING + newList() + "'",
        "in",
        "out");
    run("explain", "state", "--json");
    run("submit", "job.json");
    Set<String> classes = new LinkedHashSet<>();
    for (Path list : lists) {
      // Each list numbers its classes anew, and only a job's own loader names a source.
      Files.readAllLines(list).stream()
          .filter(line -> !line.contains(" source: "))
          .forEach(line -> classes.add(line.replaceFirst(" id: .*", "")));
    }
    return List.copyOf(classes);
  }

  private Path newList() {
    Path list = scratch.resolve("classes-" + lists.size());
    lists.add(list);
    return list;
  }

  private void run(String... arguments) throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                ThisJava.COMMAND,
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-Dlog4j.configuration=reprise-cli-log4j.properties",
                "-Duser.home=" + scratch,
                LISTING + newList(),
                "-cp",
                classPath,
                Reprise.class.getName()));
    command.addAll(List.of(arguments));
    Path log = scratch.resolve("log");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(scratch.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    // A trial must never reach the user's session.
    builder.environment().remove(TargetOption.VARIABLE);
    if (builder.start().waitFor() != 0) {
      throw new IOException(
          "a trial of `reprise "
              + arguments[0]
              + "` failed"
              + LogTails.quote(log, QUOTED_LOG_BYTES, "its output ends with"));
    }
  }

  @Override
  public void close() {
    new LocalFolder(scratch).deleteAllOrWarn();
  }
}
