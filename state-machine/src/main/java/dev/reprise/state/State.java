package dev.reprise.state;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Event;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All jobs and workers after some event. Not safe for concurrent use. */
public final class State {
  /**
   * The events of a packed batch share their names, so the last one found is nearly always next.
   */
  private record Lookup(String jobId, String stageName, Stage stage) {}

  final Map<String, Job> jobs = new LinkedHashMap<>();
  final Set<Job> activeJobs = new LinkedHashSet<>();
  final Workers workers = new Workers();
  private final Applier applier = new Applier(this);
  private @Nullable Lookup lastLookup;
  long position;
  long time;
  long pausedMillis;
  long lastTick;
  long masterPosition;
  long lastSubmission;
  int clusterNodes;

  /**
   * Records a fact. Consults no setting, so that a new policy cannot change an old history.
   *
   * @throws IllegalStateException if the event cannot follow those before it
   */
  public void apply(Event event) {
    applier.apply(event);
  }

  /** The position of the last event, or zero. */
  public long position() {
    return position;
  }

  public long time() {
    return time;
  }

  /** The clock of all timeouts and leases. It stands still while no master is at work. */
  public long activeTime() {
    return time - pausedMillis;
  }

  /** When the master last ticked, or began to have something to time. */
  public long lastTick() {
    return lastTick;
  }

  /** Zero where there is no cluster, or until it has said. */
  public int clusterNodes() {
    return clusterNodes;
  }

  public @Nullable Job job(String id) {
    return jobs.get(id);
  }

  /** In order of submission. */
  public Collection<Job> jobs() {
    return Collections.unmodifiableCollection(jobs.values());
  }

  /** The jobs that are not yet archived, in order of submission. */
  public Collection<Job> activeJobs() {
    return Collections.unmodifiableCollection(activeJobs);
  }

  /** The position of the latest submission, or of an earlier one if that job has been forgotten. */
  public long lastSubmission() {
    return lastSubmission;
  }

  /** The attempt, until it has succeeded or stopped. */
  public @Nullable Attempt attempt(AttemptId id) {
    Task task = task(id);
    return task == null ? null : task.attempt(id.getNumber(), id.getCleanup());
  }

  public @Nullable Task task(AttemptId id) {
    Stage stage = stageOf(id);
    return stage == null || !stage.hasTask(id.getTask()) ? null : stage.task(id.getTask());
  }

  private @Nullable Stage stageOf(AttemptId id) {
    Lookup last = lastLookup;
    if (last != null
        && last.jobId().equals(id.getJob())
        && last.stageName().equals(id.getStage())) {
      return last.stage();
    }
    Job job = jobs.get(id.getJob());
    Stage stage = job == null ? null : job.stage(id.getStage());
    if (stage != null) {
      lastLookup = new Lookup(id.getJob(), id.getStage(), stage);
    }
    return stage;
  }

  void forget(String job) {
    jobs.remove(job);
    lastLookup = null;
  }

  public Workers workers() {
    return workers;
  }

  /** Whether there is nothing that could time out. */
  public boolean isIdle() {
    return activeJobs.isEmpty() && workers.all().isEmpty();
  }
}
