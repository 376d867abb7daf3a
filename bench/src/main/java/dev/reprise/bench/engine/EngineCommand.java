package dev.reprise.bench.engine;

import dev.reprise.bench.cluster.Child;
import dev.reprise.bench.report.Machine;
import dev.reprise.bench.report.Samples;
import dev.reprise.bench.report.Table;
import dev.reprise.bench.support.Progress;
import dev.reprise.bench.support.Project;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The command line of the embedded engine's benchmark. */
@Command(
    name = "engine",
    sortOptions = false,
    description = "Times empty tasks and one-task jobs on the embedded engine, MRApp and Spark.")
public final class EngineCommand implements Callable<Integer> {
  /** Both must be reached, so that neither the quick nor the slow get less out of the JIT. */
  private record WarmUp(int jobs, Duration time) {}

  private static final WarmUp FOR_RATE = new WarmUp(2, Duration.ofSeconds(10));
  private static final WarmUp FOR_ONE_TASK = new WarmUp(300, Duration.ofSeconds(4));
  private static final int ONE_TASK_RUNS = 101;

  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  @Spec
  CommandSpec spec;

  @Option(
      names = "--contenders",
      split = ",",
      paramLabel = "NAME",
      description = "Any of ${COMPLETION-CANDIDATES} (default: all).")
  List<Contender> contenders = List.of(Contender.values());

  @Option(
      names = "--tasks",
      paramLabel = "N",
      description = "In each job that gives a rate (default: ${DEFAULT-VALUE}).")
  int tasks = 10_000;

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Timed jobs of that size on each contender (default: ${DEFAULT-VALUE}).")
  int runs = 3;

  @Option(
      names = "--heap-tasks",
      paramLabel = "N",
      description = "In the job that is weighed; 0 for none (default: ${DEFAULT-VALUE}).")
  int heapTasks = 1_000_000;

  private final Map<Contender, Samples> rates = new EnumMap<>(Contender.class);
  private final Map<Contender, Samples> oneTaskMillis = new EnumMap<>(Contender.class);

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (tasks < 1 || runs < 1 || heapTasks < 0) {
      throw new ParameterException(
          spec.commandLine(), "--tasks and --runs must be at least 1, and --heap-tasks at least 0");
    }
    Project project = Project.current();
    try (Jvms jvms = new Jvms(project, project.defaultWorkFolder().resolveSibling("engine"))) {
      for (Contender contender : EnumSet.copyOf(contenders)) {
        measure(contender, jvms.start(contender));
      }
      System.out.print(conditions() + "\n" + render());
      if (heapTasks > 0) {
        weigh(jvms.startHeldJob());
      }
    }
    return 0;
  }

  private void measure(Contender contender, Child jvm) throws IOException, InterruptedException {
    Progress.say("timing " + contender.title());
    List<Double> millis = time(jvm, tasks, FOR_RATE, runs);
    rates.put(contender, new Samples(millis.stream().map(each -> tasks * 1e3 / each).toList()));
    // MRApp is a master for one job, so its time for one task would be that of its start.
    if (contender != Contender.MRAPP) {
      oneTaskMillis.put(contender, new Samples(time(jvm, 1, FOR_ONE_TASK, ONE_TASK_RUNS)));
    }
    jvm.hangUp();
  }

  private static List<Double> time(Child jvm, int size, WarmUp warmUp, int jobs)
      throws InterruptedException {
    double warmMillis = 0;
    for (int job = 0; job < warmUp.jobs() || warmMillis < warmUp.time().toMillis(); job++) {
      warmMillis += ask(jvm, size);
    }
    List<Double> millis = new ArrayList<>();
    for (int job = 0; job < jobs; job++) {
      millis.add(ask(jvm, size));
    }
    return millis;
  }

  private void weigh(Child jvm) throws IOException, InterruptedException {
    Progress.say("weighing a job of " + heapTasks + " tasks");
    double bytes = ask(jvm, heapTasks);
    jvm.hangUp();
    System.out.printf(
        Locale.ROOT,
        "%nA finished task keeps %.0f bytes of heap, in a running job of %,d.%n",
        bytes,
        heapTasks);
  }

  private static double ask(Child jvm, int size) throws InterruptedException {
    return Double.parseDouble(jvm.ask(Integer.toString(size)));
  }

  private String conditions() {
    return String.format(
        Locale.ROOT,
        "%s%nMedian (min to max) of %d job(s) of %,d empty tasks, and of %d jobs of one.%n",
        Machine.describe(),
        runs,
        tasks,
        ONE_TASK_RUNS);
  }

  private String render() {
    Table table = new Table(List.of("contender", "tasks a second", "one-task job, ms"));
    rates.forEach(
        (contender, rate) -> {
          Samples oneTask = oneTaskMillis.get(contender);
          table.add(
              List.of(
                  contender.title(), rate.summary(0), oneTask == null ? "-" : oneTask.summary(1)));
        });
    addRatios(table, Contender.THREADS, Contender.MRAPP);
    addRatios(table, Contender.THREADS, Contender.SPARK);
    addRatios(table, Contender.WORKERS, Contender.SPARK);
    return table.render();
  }

  private void addRatios(Table table, Contender own, Contender peer) {
    if (rates.containsKey(own) && rates.containsKey(peer)) {
      table.add(
          List.of(
              own + " / " + peer,
              ratio(rates.get(own), rates.get(peer)),
              ratio(oneTaskMillis.get(own), oneTaskMillis.get(peer))));
    }
  }

  private static String ratio(@Nullable Samples own, @Nullable Samples peer) {
    return own == null || peer == null ? "-" : own.ratioTo(peer);
  }
}
