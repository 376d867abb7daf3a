package dev.reprise.bench.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.bench.report.Machine;
import dev.reprise.bench.report.Samples;
import dev.reprise.bench.report.Table;
import dev.reprise.bench.support.BenchFailure;
import dev.reprise.bench.support.Folders;
import dev.reprise.bench.support.Progress;
import dev.reprise.bench.support.Project;
import dev.reprise.engine.local.ThisJava;
import dev.reprise.recovery.Excerpt;
import dev.reprise.recovery.LocalFolder;
import dev.reprise.recovery.debug.Words;
import dev.reprise.state.JobSpecs;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The command line of the history benchmark. */
@Command(
    name = "history",
    description = "Times replay against JobHistoryParser, and jumps in an opened history.")
public final class HistoryCommand implements Callable<Integer> {
  /** Room enough for the parser, with the JVM's own choice of collector and compilers. */
  private static final List<String> READER = List.of("-Xmx4g");

  /** Those of {@code bin/reprise}, with a small heap. */
  private static final List<String> VIEWER =
      List.of("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");

  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  @Spec
  CommandSpec spec;

  @Option(
      names = "--tasks",
      paramLabel = "N",
      description = "Of the job that is read; 0 leaves that out (default: ${DEFAULT-VALUE}).")
  int tasks = 100_000;

  @Option(
      names = "--seconds",
      split = ",",
      paramLabel = "N",
      description = "Lengths of its tasks, which report every second (default: 1,10).")
  List<Integer> lengths = List.of(1, 10);

  @Option(
      names = "--jump-tasks",
      paramLabel = "N",
      description = "Of the job that is jumped in; 0 leaves that out (default: ${DEFAULT-VALUE}).")
  int jumpTasks = 1_000_000;

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Timed runs of each (default: ${DEFAULT-VALUE}).")
  int runs = 3;

  private final Path work = Project.current().defaultWorkFolder().resolveSibling("history");

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (Math.min(runs, Collections.min(lengths)) < 1
        || Math.min(tasks, jumpTasks) < 0
        || Math.max(tasks, jumpTasks) > JobSpecs.MAX_TASKS) {
      throw new ParameterException(
          spec.commandLine(),
          "--runs and --seconds must be at least 1, and tasks from 0 to " + JobSpecs.MAX_TASKS);
    }
    // Builds the distribution, whose Hadoop the trials use.
    run(List.of(Project.current().repriseScript().toString(), "--version"));
    System.out.println(Machine.describe());
    try {
      if (tasks > 0) {
        System.out.println("\n" + compareReading().render());
      }
      if (jumpTasks > 0) {
        System.out.println("\n" + timeJumps().render());
      }
    } finally {
      Folders.delete(work);
    }
    return 0;
  }

  private Table compareReading() throws IOException, InterruptedException {
    Table table =
        new Table(
            List.of(
                "Task, s",
                ".events, MB",
                ".jhist, MB",
                "Size",
                "JVM",
                "Replay, s",
                "Parser, s",
                "Parser / replay"));
    for (int seconds : lengths) {
      write(tasks, seconds);
      trial(READER, HistoryTrial.Step.WRITE_JHIST, tasks);
      List<Double> replay = trial(READER, HistoryTrial.Step.REPLAY, tasks);
      List<Double> parser = trial(READER, HistoryTrial.Step.PARSE, tasks);
      long ours = Files.size(HistoryTrial.eventsIn(work));
      long theirs = Files.size(HistoryTrial.jhistIn(work));
      table.add(
          row(
              List.of(
                  Integer.toString(seconds),
                  Long.toString(Math.round(ours / 1e6)),
                  Long.toString(Math.round(theirs / 1e6)),
                  Math.round(100.0 * ours / theirs) + "%",
                  "warm"),
              replay.subList(1, replay.size()),
              parser.subList(1, parser.size())));
      table.add(row(List.of("", "", "", "", "fresh"), replay.subList(0, 1), parser.subList(0, 1)));
    }
    return table;
  }

  private static List<String> row(List<String> start, List<Double> replay, List<Double> parser) {
    Samples ours = new Samples(replay);
    Samples theirs = new Samples(parser);
    return Stream.concat(
            start.stream(), Stream.of(ours.summary(2), theirs.summary(2), theirs.ratioTo(ours)))
        .toList();
  }

  private Table timeJumps() throws IOException, InterruptedException {
    write(jumpTasks, 1);
    List<List<Double>> trials = new ArrayList<>();
    for (int run = 0; run < runs; run++) {
      trials.add(trial(VIEWER, HistoryTrial.Step.JUMP, jumpTasks));
    }
    IntFunction<Samples> column =
        index -> new Samples(trials.stream().map(figures -> figures.get(index)).toList());
    Table table = new Table(List.of(Words.count(jumpTasks, "task"), "Median", "Longest"));
    table.add(List.of("opening, s", column.apply(0).summary(1), ""));
    List<String> questions = List.of("jump, ms", "timeline, ms", "explanation, ms");
    for (int index = 0; index < questions.size(); index++) {
      table.add(
          List.of(
              questions.get(index),
              column.apply(2 * index + 1).summary(1),
              column.apply(2 * index + 2).summary(1)));
    }
    return table;
  }

  private void write(int size, int seconds) throws IOException {
    Progress.say("writing the history of " + size + " tasks of " + seconds + " s");
    Excerpt.write(
        new LocalFolder(Folders.recreate(work)), ScriptedJob.ID, new ScriptedJob(size, seconds));
  }

  private List<Double> trial(List<String> options, HistoryTrial.Step step, int size)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(ThisJava.COMMAND));
    command.addAll(options);
    command.addAll(
        List.of(
            "-cp",
            System.getProperty("java.class.path")
                + File.pathSeparator
                + Project.current().root().resolve("cli/target/reprise/hadoop/*"),
            HistoryTrial.class.getName(),
            step.name(),
            work.toString(),
            Integer.toString(size),
            Integer.toString(runs)));
    return Stream.of(run(command).split("\\s+", -1))
        .filter(word -> !word.isEmpty())
        .map(Double::valueOf)
        .toList();
  }

  /** Its errors are shown only if it fails, since Hadoop warns of its logging at every start. */
  private String run(List<String> command) throws IOException, InterruptedException {
    Path errors = Files.createDirectories(work).resolve("errors.txt");
    Process child = new ProcessBuilder(command).redirectError(errors.toFile()).start();
    try (InputStream out = child.getInputStream()) {
      String printed = new String(out.readAllBytes(), UTF_8);
      if (child.waitFor() != 0) {
        throw new BenchFailure("a step failed:\n" + Files.readString(errors));
      }
      return printed;
    } finally {
      child.destroyForcibly();
    }
  }
}
