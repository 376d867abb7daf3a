package dev.reprise.bench.failover;

import dev.reprise.bench.cluster.Child;
import dev.reprise.bench.report.Machine;
import dev.reprise.bench.report.Samples;
import dev.reprise.bench.report.Table;
import dev.reprise.bench.support.Await;
import dev.reprise.bench.support.BenchFailure;
import dev.reprise.bench.support.Folders;
import dev.reprise.bench.support.Progress;
import dev.reprise.bench.support.Project;
import dev.reprise.engine.client.SessionClient;
import dev.reprise.proto.JobState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The command line of the failover benchmark. */
@Command(
    name = "failover",
    description =
        "Kills the leader of a standalone session, and times its standby's first attempt.")
public final class FailoverCommand implements Callable<Integer> {
  private static final List<String> LONG_JOBS = List.of("long-1", "long-2");
  private static final List<String> BUSY_JOBS = List.of("busy-1", "busy-2");

  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  @Spec
  CommandSpec spec;

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Leaders to kill (default: ${DEFAULT-VALUE}).")
  int runs = 5;

  @Option(
      names = "--zookeeper-timeout",
      paramLabel = "SECONDS",
      description = "The masters' option of that name (default: ${DEFAULT-VALUE}, as theirs).")
  int timeoutSeconds = 10;

  private final List<Double> fromWin = new ArrayList<>();
  private final List<Double> fromKill = new ArrayList<>();

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (runs < 1 || timeoutSeconds < 4 || timeoutSeconds > 40) {
      throw new ParameterException(
          spec.commandLine(), "--runs must be at least 1, and --zookeeper-timeout from 4 to 40");
    }
    Path work = Folders.recreate(Project.current().defaultWorkFolder().resolveSibling("failover"));
    Starts starts = new Starts(work);
    try (ElectedSession session = new ElectedSession(work, timeoutSeconds)) {
      Runtime.getRuntime().addShutdownHook(new Thread(session::close));
      measure(session, starts);
    }
    Table table =
        new Table(List.of("From the win, s", "From the kill, s", "Attempts", "Attempts rerun"));
    table.add(
        List.of(
            new Samples(fromWin).summary(2),
            new Samples(fromKill).summary(1),
            Integer.toString(starts.count()),
            Long.toString(starts.reruns())));
    System.out.println(Machine.describe() + "\n\n" + table.render());
    if (starts.reruns() > 0) {
      throw new BenchFailure("attempts were rerun; see the logs in " + work);
    }
    Folders.delete(work);
    return 0;
  }

  private void measure(ElectedSession session, Starts starts)
      throws IOException, InterruptedException {
    session.startZooKeeper();
    Child leader = session.startMaster();
    session.startNode(LONG_JOBS.size() + BUSY_JOBS.size());
    try (SessionClient client = session.client()) {
      for (String job : LONG_JOBS) {
        client.submit(starts.job(job, 1, "until [ -e done ]; do sleep 0.5; done"), Map.of());
        starts.awaitFirst(job, Instant.EPOCH);
      }
      for (String job : BUSY_JOBS) {
        client.submit(starts.job(job, 20_000, "sleep 0.05"), Map.of());
        starts.awaitFirst(job, Instant.EPOCH);
      }
      for (int run = 1; run <= runs; run++) {
        Progress.say("failover " + run + " of " + runs);
        Child standby = session.startMaster();
        Instant killed = Instant.now();
        leader.kill();
        Instant won = ElectedSession.awaitWin(standby);
        Instant started = starts.awaitFirst("", won);
        fromWin.add(Duration.between(won, started).toMillis() / 1e3);
        fromKill.add(Duration.between(killed, started).toMillis() / 1e3);
        leader = standby;
      }
      Files.createFile(starts.folder().resolve("done"));
      if (!Await.until(() -> succeeded(client).containsAll(LONG_JOBS), ElectedSession.PATIENCE)) {
        throw leader.failure("has not finished the jobs that ran through every failover");
      }
    }
  }

  private static List<String> succeeded(SessionClient client) throws IOException {
    return client.jobs().getJobsList().stream()
        .filter(job -> job.getState() == JobState.SUCCEEDED)
        .map(job -> job.getId())
        .toList();
  }
}
