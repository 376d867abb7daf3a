package dev.reprise.bench.interfaces;

import dev.reprise.bench.cluster.Children;
import dev.reprise.bench.cluster.RepriseCalls;
import dev.reprise.bench.report.Machine;
import dev.reprise.bench.support.Folders;
import dev.reprise.bench.support.Progress;
import dev.reprise.bench.support.Project;
import dev.reprise.recovery.debug.Words;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The command line of the benchmark of interfaces. */
@Command(
    name = "interfaces",
    description = "Times the commands, REST, the Java API and the page, on small and large jobs.")
public final class InterfacesCommand implements Callable<Integer> {
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  @Spec
  CommandSpec spec;

  @Option(
      names = "--tasks",
      split = ",",
      paramLabel = "N",
      description = "Sizes of the job (default: 100,10000,100000).")
  List<Integer> sizes = List.of(100, 10_000, 100_000);

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Timed runs of each (default: ${DEFAULT-VALUE}).")
  int runs = 3;

  @Override
  public Integer call() throws Exception {
    if (Math.min(runs, Collections.min(sizes)) < 1) {
      throw new ParameterException(spec.commandLine(), "--runs and --tasks must be at least 1");
    }
    Path work =
        Folders.recreate(Project.current().defaultWorkFolder().resolveSibling("interfaces"));
    Children children = new Children(work, PATIENCE);
    Runtime.getRuntime().addShutdownHook(new Thread(children::stop));
    Timings timings = new Timings(runs);
    try {
      measure(new RepriseCalls(work, children), timings);
    } finally {
      children.stop();
    }
    System.out.println(Machine.describe() + "\n\n" + timings.render(sizes));
    Folders.delete(work);
    return 0;
  }

  private void measure(RepriseCalls reprise, Timings timings) throws Exception {
    reprise.start("build", "--version").await();
    for (int tasks : sizes) {
      Progress.say("debugging " + Words.count(tasks, "task"));
      new DebuggerTimes(reprise, timings).measure(tasks);
    }
    SessionTimes session = new SessionTimes(reprise, timings);
    for (int tasks : sizes) {
      Progress.say("running " + Words.count(tasks, "task"));
      session.measure(tasks);
    }
  }
}
