package dev.reprise.state;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.CounterName;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.JobState;
import dev.reprise.proto.StageSpec;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A graph of stages on its way from PENDING to SUCCEEDED, FAILED or KILLED. */
public final class Job {
  private final Map<String, Stage> stagesByName = new HashMap<>();
  private final List<Stage> stages = new ArrayList<>();
  private final Map<String, Map<String, Integer>> counterIds = new HashMap<>();
  final List<CounterName> counterNames = new ArrayList<>();
  final Deque<AttemptId> cleanups = new ArrayDeque<>();
  final Map<String, Integer> failuresByNode = new TreeMap<>();
  final Map<String, String> nodes = new HashMap<>();
  JobSpec spec;
  JobState state = JobState.PENDING;
  JobState verdict = JobState.PENDING;
  String reason = "";
  long submitPosition;
  long masterPosition;
  long submitTime;
  long finishTime;
  int resumes;
  String waitingFor = "";
  long waitingSince;
  boolean cleanupAbandoned;
  boolean archived;
  boolean released;

  Job(JobSpec spec, boolean archived) {
    this.spec = spec;
    this.archived = archived;
    for (StageSpec stageSpec : spec.getStagesList()) {
      Stage stage = new Stage(this, stageSpec, archived ? 0 : stageSpec.getTasks());
      stages.add(stage);
      stagesByName.put(stage.name(), stage);
    }
  }

  public String id() {
    return spec.getId();
  }

  public JobSpec spec() {
    return spec;
  }

  public JobState state() {
    return state;
  }

  public boolean isFinished() {
    return Summaries.hasEnded(state);
  }

  /** Whether it has been failed or killed, though it may still be cleaning up. */
  public boolean hasVerdict() {
    return verdict != JobState.PENDING;
  }

  public JobState verdict() {
    return verdict;
  }

  /** Why it failed or was killed; empty otherwise. */
  public String reason() {
    return reason;
  }

  public boolean isArchived() {
    return archived;
  }

  /** Whether a session has cleaned up after it. */
  public boolean isReleased() {
    return released;
  }

  public long submitPosition() {
    return submitPosition;
  }

  /** The position of the start of the master that accepted the job. */
  public long masterPosition() {
    return masterPosition;
  }

  public long submitTime() {
    return submitTime;
  }

  public long finishTime() {
    return finishTime;
  }

  /** How many masters have taken the job over. */
  public int resumes() {
    return resumes;
  }

  public String waitingFor() {
    return waitingFor;
  }

  /** In active time. */
  public long waitingSince() {
    return waitingSince;
  }

  public boolean isCleanupAbandoned() {
    return cleanupAbandoned;
  }

  /** Producers come before their consumers. */
  public List<Stage> stages() {
    return Collections.unmodifiableList(stages);
  }

  public @Nullable Stage stage(String name) {
    return stagesByName.get(name);
  }

  /** The one stage that sets up, commits or aborts, if the job has it. */
  public @Nullable Stage stage(StageSpec.Role role) {
    for (Stage stage : stages) {
      if (stage.role() == role) {
        return stage;
      }
    }
    return null;
  }

  /** A copy of the attempts that may still act. */
  public List<Attempt> attempts() {
    List<Attempt> attempts = new ArrayList<>();
    stages.forEach(stage -> attempts.addAll(stage.attempts));
    return attempts;
  }

  /** The clean-up attempts that are due but not yet started. */
  public Collection<AttemptId> cleanups() {
    return Collections.unmodifiableCollection(cleanups);
  }

  /** Whether no attempt can act and no clean-up is due. */
  public boolean isQuiet() {
    for (Stage stage : stages) {
      if (!stage.attempts.isEmpty()) {
        return false;
      }
    }
    return cleanups.isEmpty();
  }

  /** How many of its attempts have failed on each node. */
  public Map<String, Integer> failuresByNode() {
    return Collections.unmodifiableMap(failuresByNode);
  }

  public List<CounterName> counterNames() {
    return Collections.unmodifiableList(counterNames);
  }

  /** The index into {@link #counterNames}, if the counter has been declared. */
  public @Nullable Integer counterId(CounterName name) {
    return counterIds.getOrDefault(name.getGroup(), Map.of()).get(name.getName());
  }

  void declare(CounterName name) {
    counterIds
        .computeIfAbsent(name.getGroup(), group -> new HashMap<>())
        .put(name.getName(), counterNames.size());
    counterNames.add(name);
  }

  /** Keeps only what a summary needs; the rest is in the job's own history. */
  void archive() {
    archived = true;
    counterIds.clear();
    counterNames.clear();
    failuresByNode.clear();
    nodes.clear();
    stages.forEach(Stage::dropTasks);
    spec =
        spec.toBuilder()
            .clearHosts()
            .clearStages()
            .addAllStages(stages.stream().map(Stage::spec).toList())
            .build();
  }
}
