package dev.reprise.cli;

import static java.util.Objects.requireNonNull;

import dev.reprise.engine.client.JobReplica;
import dev.reprise.engine.embedded.JobOutcome;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobState;
import dev.reprise.proto.JobSummary;
import dev.reprise.proto.StageSpec;
import dev.reprise.state.Job;
import dev.reprise.state.Summaries;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Tells on standard error how a job is getting on, and keeps what it comes to. */
final class JobWatch {
  private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final JobReplica replica;
  private final JobOutcome outcome = new JobOutcome();
  private long due = System.nanoTime() + INTERVAL_NANOS;
  private String shown = "";

  JobWatch(String job) {
    replica = new JobReplica(job, line -> System.err.println(Terminal.oneLine(line)));
  }

  void accept(Event event) {
    replica.accept(event);
    outcome.add(event);
    if (System.nanoTime() - due >= 0) {
      due = System.nanoTime() + INTERVAL_NANOS;
      String progress = replica.read(view -> progressOf(requireNonNull(view.job())));
      if (!progress.equals(shown)) {
        System.err.println(progress);
        shown = progress;
      }
    }
  }

  JobSummary summary() {
    return replica.read(view -> Summaries.of(requireNonNull(view.job())));
  }

  /** What the last stages' tasks have left, in order; nothing unless the job has succeeded. */
  List<byte[]> results() {
    return outcome.state() != JobState.SUCCEEDED
        ? List.of()
        : outcome.lastStages().stream()
            .flatMap(stage -> outcome.outputs(stage).stream())
            .filter(result -> result.length > 0)
            .toList();
  }

  static String progressOf(Job job) {
    return job.stages().stream()
        .filter(stage -> stage.role() == StageSpec.Role.WORK && stage.spec().getTasks() > 0)
        .map(
            stage ->
                " "
                    + Terminal.oneLine(stage.name())
                    + " "
                    + (int) (100 * Summaries.progressOf(stage))
                    + "%")
        .collect(Collectors.joining());
  }
}
