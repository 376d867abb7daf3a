package dev.reprise.bench.all;

import static dev.reprise.bench.workload.Workload.MANY;
import static dev.reprise.bench.workload.Workload.TERAGEN;
import static dev.reprise.bench.workload.Workload.TERASORT;
import static dev.reprise.bench.workload.Workload.TINY;
import static dev.reprise.bench.workload.Workload.WORDCOUNT;

import dev.reprise.bench.Bench;
import dev.reprise.bench.cluster.Children;
import dev.reprise.bench.cluster.ClusterSettings;
import dev.reprise.bench.jobs.Results;
import dev.reprise.bench.local.LocalComparison;
import dev.reprise.bench.report.Machine;
import dev.reprise.bench.support.Folders;
import dev.reprise.bench.support.Java;
import dev.reprise.bench.support.Progress;
import dev.reprise.bench.support.Project;
import dev.reprise.bench.workload.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** Runs parts one after another, and prints the goals as soon as their figures are there. */
final class WholeRun {
  private final Project project = Project.current();
  private final Size size;
  private final Document document;
  private final ClusterParts clusterParts;
  private final Children commands;
  private final Results local = new Results(LocalComparison.ENGINES);

  WholeRun(ClusterSettings settings, Size size, Document document) throws IOException {
    this.size = size;
    this.document = document;
    clusterParts = new ClusterParts(settings, size, document);
    commands =
        new Children(
            Folders.recreate(project.defaultWorkFolder().resolveSibling("all")),
            settings.timeLimit());
    Runtime.getRuntime().addShutdownHook(new Thread(commands::stop, "stop-parts"));
    // Ctrl-C must end the run, and not only fail the present part.
    Runtime.getRuntime().addShutdownHook(new Thread(Thread.currentThread()::interrupt));
  }

  void run(List<Part> parts) throws InterruptedException {
    List<Part> withGoals = parts.stream().filter(Part::hasGoals).toList();
    try (clusterParts) {
      for (Part part : withGoals) {
        report(part);
      }
      if (!withGoals.isEmpty()) {
        document.heading("Goals");
        document.paragraph("Median (min to max) of " + size.runs() + " run(s).");
        document.paragraph(Goals.render(clusterParts.results(), local));
      }
      for (Part part : parts) {
        if (!part.hasGoals()) {
          report(part);
        }
      }
    }
  }

  private void report(Part part) throws InterruptedException {
    long start = System.nanoTime();
    document.heading(part.title());
    document.attempt(part.toString(), () -> measure(part));
    Progress.took("the part " + part, Duration.ofNanos(System.nanoTime() - start));
  }

  private void measure(Part part) throws IOException, InterruptedException {
    switch (part) {
      case LOCAL -> compareLocally();
      case JOBS ->
          clusterParts.compare(List.of(TINY, MANY, WORDCOUNT, TERAGEN, TERASORT), size.runs());
      case CRASH -> clusterParts.compare(List.of(Workload.CRASH), size.runs());
      case WIDER -> clusterParts.compare(Workload.WIDER, size.widerRuns());
      case STRAGGLER -> clusterParts.compare(List.of(Workload.STRAGGLER), size.widerRuns());
      case SESSION -> clusterParts.session();
      case ENGINE, FAILOVER, RECOVERY, HISTORY, INTERFACES, SPECULATION -> {
        clusterParts.close();
        runCommand(part);
      }
    }
  }

  private void compareLocally() throws IOException, InterruptedException {
    LocalComparison comparison = new LocalComparison(size.scale(), size.runs());
    local.addAll(comparison.run());
    document.paragraph(comparison.render());
  }

  /** In a JVM of its own, as when it is run alone: no part warms or breaks another. */
  private void runCommand(Part part) throws IOException, InterruptedException {
    Progress.say("running " + part);
    ProcessBuilder command =
        Java.command(
            "-Dreprise.root=" + project.root(),
            "-cp",
            System.getProperty("java.class.path"),
            Bench.class.getName(),
            part.toString());
    command.command().addAll(size.options().getOrDefault(part, List.of()));
    document.paragraph(commands.outputOf(part.toString(), command).replace(Machine.describe(), ""));
  }
}
