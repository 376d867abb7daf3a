package dev.reprise.api;

import dev.reprise.engine.embedded.JobOutcome;
import dev.reprise.proto.JobState;
import java.util.List;
import java.util.Map;

/** How a job has ended. */
public final class JobResult {
  private final String id;
  private final JobOutcome outcome;

  JobResult(String id, JobOutcome outcome) {
    this.id = id;
    this.outcome = outcome;
  }

  /** SUCCEEDED, FAILED or KILLED. */
  public JobState state() {
    return outcome.state();
  }

  /** Whether every task has. */
  public boolean succeeded() {
    return state() == JobState.SUCCEEDED;
  }

  /** Why it failed or was killed; empty if it succeeded. */
  public String reason() {
    return outcome.reason();
  }

  /**
   * The results of a stage that no other is after, by index.
   *
   * @throws IllegalStateException if the job has not succeeded, with the reason
   */
  public List<byte[]> outputs(String stage) {
    if (!succeeded()) {
      throw new IllegalStateException(toString());
    }
    return outcome.outputs(stage);
  }

  /** Summed over the tasks that succeeded, by name. */
  public Map<String, Long> counters() {
    return outcome.counters();
  }

  @Override
  public String toString() {
    return id + " " + state() + (reason().isEmpty() ? "" : ": " + reason());
  }
}
