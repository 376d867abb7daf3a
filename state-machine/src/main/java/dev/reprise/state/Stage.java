package dev.reprise.state;

import dev.reprise.proto.Edge;
import dev.reprise.proto.Estimate;
import dev.reprise.proto.Runtimes;
import dev.reprise.proto.StageSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The tasks of one stage, with the indexes that keep decisions cheap however many there are. */
public final class Stage {
  /** An edge, with its two ends found. */
  public record Link(Stage producer, Stage consumer, Edge edge) {
    public boolean isOneToOne() {
      return edge.getKind() == Edge.Kind.ONE_TO_ONE;
    }
  }

  private final Job job;
  private final boolean speculates;
  private final List<Link> inputs = new ArrayList<>();
  private final List<Link> outputs = new ArrayList<>();
  private final BitSet ready = new BitSet();
  private final BitSet reopened = new BitSet();
  // Not a BitSet: each task is in it for a moment, and emptying one scans it.
  private final NavigableSet<Integer> readyAgain = new TreeSet<>();
  private final Set<Attempt> stragglers =
      new TreeSet<>(Comparator.comparingLong(Attempt::startPosition));
  private @Nullable NearbyTasks nearby;
  private StageSpec spec;
  private Task[] tasks;
  private int readyCount;
  private int noneReadyBefore;
  private List<Task> changes = new ArrayList<>();
  final Set<Attempt> attempts = new LinkedHashSet<>();
  Runtimes runtimes = Runtimes.getDefaultInstance();
  boolean open;
  int runningTwins;
  int succeededTasks;
  int failedTasks;
  int runningAttempts;
  int succeededAttempts;
  int failedAttempts;
  int killedAttempts;

  Stage(Job job, StageSpec spec, int taskCount) {
    this.job = job;
    this.spec = spec;
    speculates = !spec.getSpeculation().getPolicy().isEmpty();
    for (Edge edge : spec.getInputsList()) {
      Link link = new Link(Applier.known(job.stage(edge.getFrom()), edge.getFrom()), this, edge);
      inputs.add(link);
      link.producer().outputs.add(link);
    }
    tasks = new Task[taskCount];
    // A last bit that stays keeps the set from scanning itself whenever it is emptied.
    ready.set(taskCount);
    for (int index = 0; index < taskCount; index++) {
      tasks[index] = new Task(this, index);
      reindex(tasks[index]);
    }
  }

  public Job job() {
    return job;
  }

  public StageSpec spec() {
    return spec;
  }

  public String name() {
    return spec.getName();
  }

  public StageSpec.Role role() {
    return spec.getRole();
  }

  public List<Link> inputs() {
    return Collections.unmodifiableList(inputs);
  }

  public List<Link> outputs() {
    return Collections.unmodifiableList(outputs);
  }

  public boolean hasTask(int index) {
    return index >= 0 && index < tasks.length;
  }

  public Task task(int index) {
    return tasks[index];
  }

  public List<Task> tasks() {
    return Collections.unmodifiableList(Arrays.asList(tasks));
  }

  /** Whether its tasks may be started. */
  public boolean isOpen() {
    return open;
  }

  public int unfinishedTasks() {
    return spec.getTasks() - succeededTasks - failedTasks;
  }

  public boolean isComplete() {
    return open && unfinishedTasks() == 0;
  }

  public int succeededTasks() {
    return succeededTasks;
  }

  public int failedTasks() {
    return failedTasks;
  }

  /** The attempts that may still act, clean-ups included. */
  public Collection<Attempt> attempts() {
    return Collections.unmodifiableCollection(attempts);
  }

  /** Not counting clean-ups. */
  public int runningAttempts() {
    return runningAttempts;
  }

  /** How many of those run beside an older attempt of their task. */
  public int runningTwins() {
    return runningTwins;
  }

  public boolean speculates() {
    return speculates;
  }

  /** Kept only if it speculates. */
  public Runtimes runtimes() {
    return runtimes;
  }

  /** A copy of the attempts for which a twin is queued, oldest first. */
  public List<Attempt> stragglers() {
    return stragglers.isEmpty() ? List.of() : List.copyOf(stragglers);
  }

  void queueTwin(Attempt attempt, @Nullable Estimate estimate) {
    attempt.queuedTwin = estimate;
    if (estimate == null) {
      stragglers.remove(attempt);
    } else {
      stragglers.add(attempt);
    }
  }

  /** Whether its tasks would wait for producers that have not finished. */
  public boolean lacksInput() {
    for (Link link : inputs) {
      if (!link.isOneToOne() && !link.producer().isComplete()) {
        return true;
      }
    }
    return false;
  }

  /** How many tasks lack an attempt and have their one-to-one inputs. */
  public int readyCount() {
    return readyCount;
  }

  /** The lowest ready task. */
  public Task firstReady() {
    noneReadyBefore = ready.nextSetBit(noneReadyBefore);
    return tasks[noneReadyBefore];
  }

  /** The lowest ready task that has had an attempt before. */
  public @Nullable Task firstReadyAgain() {
    return readyAgain.isEmpty() ? null : tasks[readyAgain.first()];
  }

  /**
   * Null if its tasks have no preferences. Built on first use, so that a replay does not pay for
   * it.
   */
  public @Nullable NearbyTasks nearby() {
    if (nearby == null && spec.getTaskPreferencesCount() > 0) {
      nearby = new NearbyTasks(this);
    }
    return nearby;
  }

  boolean isReady(int index) {
    return ready.get(index);
  }

  /** The tasks that have succeeded once and are being run again. */
  public List<Task> reopenedTasks() {
    return reopened.isEmpty() ? List.of() : reopened.stream().mapToObj(this::task).toList();
  }

  /**
   * The tasks whose outcome has changed, oldest change first. It only grows, so a reader can keep
   * its place; but another master may list the same tasks in another order.
   */
  public List<Task> changes() {
    return Collections.unmodifiableList(changes);
  }

  void outcomeChanged(Task task) {
    changes.add(task);
    reindex(task);
    for (Link link : outputs) {
      if (link.isOneToOne()) {
        link.consumer().reindex(link.consumer().task(task.index()));
      }
    }
  }

  void reindex(Task task) {
    int index = task.index();
    reopened.set(index, task.isOpen() && task.output != null);
    boolean isReady = task.isOpen() && !task.isRunning() && hasOneToOneInputs(index);
    if (isReady && task.nextNumber > 0) {
      readyAgain.add(index);
    } else if (!readyAgain.isEmpty()) {
      readyAgain.remove(index);
    }
    if (isReady != ready.get(index)) {
      ready.set(index, isReady);
      readyCount += isReady ? 1 : -1;
      noneReadyBefore = Math.min(noneReadyBefore, index);
    }
  }

  private boolean hasOneToOneInputs(int index) {
    for (Link link : inputs) {
      if (link.isOneToOne() && link.producer().task(index).isOpen()) {
        return false;
      }
    }
    return true;
  }

  void dropTasks() {
    spec =
        spec.toBuilder()
            .clearPayload()
            .clearTaskPayloads()
            .clearTaskPreferences()
            .clearTaskSizes()
            .build();
    nearby = null;
    readyAgain.clear();
    tasks = new Task[0];
    changes = new ArrayList<>();
    ready.clear();
    reopened.clear();
    readyCount = 0;
  }
}
