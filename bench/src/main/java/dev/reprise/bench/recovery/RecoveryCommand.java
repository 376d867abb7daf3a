package dev.reprise.bench.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.bench.report.Machine;
import dev.reprise.bench.report.Samples;
import dev.reprise.bench.report.Table;
import dev.reprise.bench.support.BenchFailure;
import dev.reprise.bench.support.Folders;
import dev.reprise.bench.support.Progress;
import dev.reprise.bench.support.Project;
import dev.reprise.engine.local.ThisJava;
import dev.reprise.state.JobSpecs;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The command line of the recovery benchmark. */
@Command(
    name = "recovery",
    description =
        "Times the recovery of a job that is nine tenths finished, just before a snapshot is due.")
public final class RecoveryCommand implements Callable<Integer> {
  /** Those of a master on YARN, with a small heap. */
  private static final List<String> MASTER_OPTIONS =
      List.of("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");

  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  @Spec
  CommandSpec spec;

  @Option(
      names = "--tasks",
      split = ",",
      paramLabel = "N",
      description = "Sizes of the job (default: 100000,1000000).")
  List<Integer> sizes = List.of(100_000, 1_000_000);

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Timed runs of each (default: ${DEFAULT-VALUE}).")
  int runs = 3;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (runs < 1
        || Collections.min(sizes) < 10 * CrashedJob.WORKERS
        || Collections.max(sizes) > JobSpecs.MAX_TASKS) {
      throw new ParameterException(
          spec.commandLine(),
          "--runs must be at least 1, and --tasks from "
              + 10 * CrashedJob.WORKERS
              + " to "
              + JobSpecs.MAX_TASKS);
    }
    Path work = Project.current().defaultWorkFolder().resolveSibling("recovery");
    Table table =
        new Table(
            List.of(
                "Tasks", "Finished", "Events", "After the snapshot", "Journal, MB", "Recovery, s"));
    try {
      for (int tasks : sizes) {
        for (int age : List.of(1, 4)) {
          table.add(measure(Folders.recreate(work), tasks, age));
        }
      }
    } finally {
      Folders.delete(work);
    }
    System.out.println(Machine.describe() + "\n\n" + table.render());
    return 0;
  }

  private List<String> measure(Path work, int tasks, int age)
      throws IOException, InterruptedException {
    Progress.say("writing the journal of " + tasks + " tasks, age " + age);
    Path original = Files.createDirectory(work.resolve("original"));
    CrashedJob.Result job = CrashedJob.write(original, tasks, age);
    long bytes = 0;
    for (Path file : Folders.list(original)) {
      bytes += Files.size(file);
    }
    List<Double> seconds = new ArrayList<>();
    for (int run = 0; run < runs; run++) {
      Path state = Folders.recreate(work.resolve("state"));
      Path journal = Files.createDirectory(state.resolve("journal"));
      for (Path file : Folders.list(original)) {
        Files.createLink(journal.resolve(file.getFileName()), file);
      }
      seconds.add(timeRecovery(state, job));
    }
    return Stream.concat(
            LongStream.of(
                    tasks,
                    job.finishedTasks(),
                    job.events(),
                    job.eventsAfterSnapshot(),
                    bytes / 1_000_000)
                .mapToObj(figure -> String.format(Locale.ROOT, "%,d", figure)),
            Stream.of(new Samples(seconds).summary(2)))
        .toList();
  }

  /** From the start of a new JVM until its master has stored its first decision. */
  private static double timeRecovery(Path state, CrashedJob.Result job)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(ThisJava.COMMAND));
    command.addAll(MASTER_OPTIONS);
    command.addAll(
        List.of(
            "-cp",
            System.getProperty("java.class.path"),
            RecoveringMaster.class.getName(),
            state.toString()));
    long start = System.nanoTime();
    Process master =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    try (BufferedReader out = master.inputReader(UTF_8)) {
      String found = out.readLine();
      double seconds = (System.nanoTime() - start) / 1e9;
      String expected = job.finishedTasks() + " " + CrashedJob.WORKERS;
      if (!expected.equals(found)) {
        throw new BenchFailure(
            "the master should find "
                + expected
                + " finished and running tasks, but said "
                + found);
      }
      return seconds;
    } finally {
      master.destroyForcibly().waitFor();
    }
  }
}
