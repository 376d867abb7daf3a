package dev.reprise.decide;

import static java.util.Objects.requireNonNull;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.StageSpec.Role;
import dev.reprise.state.Attempt;
import dev.reprise.state.Job;
import dev.reprise.state.Stage;
import dev.reprise.state.State;
import dev.reprise.state.Workers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** What jobs could start now, and how many workers that calls for. */
public final class Backlog {
  /**
   * What a pool needs.
   *
   * @param job one that can say how the pool's workers are launched; empty for a session's minimum
   * @param workers how many it should have, counting those that it has; zero if it needs no more
   * @param blacklist the nodes on which a new one would be of no use
   */
  public record Demand(JobSpec job, PoolSpec pool, int workers, Set<String> blacklist) {
    private Demand plus(Demand other) {
      if (workers == 0 || other.workers == 0) {
        return other.workers == 0 ? this : other;
      }
      Set<String> shared = new TreeSet<>(blacklist);
      shared.retainAll(other.blacklist);
      return new Demand(job, pool, workers + other.workers, shared);
    }

    Demand withWorkers(int count) {
      return new Demand(job, pool, count, blacklist);
    }
  }

  private Backlog() {}

  /** One entry for each pool of an unfinished job, within a session's minimum and maximum. */
  public static List<Demand> demand(State state, Policy policy) {
    Sharing sharing = policy.sharing();
    return sharing == null ? demand(state) : Shares.bound(demand(state), state, sharing);
  }

  static List<Demand> demand(State state) {
    Map<String, Demand> waiting = new LinkedHashMap<>();
    for (Job job : state.activeJobs()) {
      int[] startable = startable(job, state);
      for (PoolSpec pool : job.isFinished() ? List.<PoolSpec>of() : job.spec().getPoolsList()) {
        waiting.merge(pool.getName(), waitingIn(pool, job, startable, state), Demand::plus);
      }
    }

    List<Demand> demand = new ArrayList<>();
    for (Demand tasks : waiting.values()) {
      Workers.Pool pool = state.workers().pool(tasks.pool().getName());
      // Not the taken ones alone: the provider would replace any that it has stopped counting.
      int wanted = tasks.workers() == 0 ? 0 : pool.takenCount() + tasks.workers();
      if (state.workers().failedStarts(tasks.pool().getName()) >= WorkerRules.MAX_FAILED_STARTS) {
        // A suspect pool grows by one worker at a time.
        wanted = Math.min(wanted, pool.size() + (pool.starting().isEmpty() ? 1 : 0));
      }
      demand.add(tasks.withWorkers(wanted));
    }
    return demand;
  }

  /** For the job alone, and without the workers that it has. */
  static Demand waitingIn(PoolSpec pool, Job job, int[] startable, State state) {
    Demand tasks =
        new Demand(
            job.spec(), pool, waitingIn(pool.getName(), job, startable), Blacklist.of(job, state));
    List<Attempt> stragglers = new ArrayList<>();
    for (Stage stage : job.stages()) {
      if (stage.spec().getPool().equals(pool.getName())) {
        stragglers.addAll(Twins.startable(stage));
      }
    }
    if (stragglers.isEmpty()) {
      return tasks;
    }
    Set<String> shunned = new TreeSet<>(tasks.blacklist());
    stragglers.stream()
        .filter(straggler -> Twins.shunsOwnNode(straggler, state))
        .forEach(straggler -> shunned.add(straggler.node()));
    boolean mayShun = shunned.size() < state.clusterNodes() && IntStream.of(startable).sum() == 0;
    // A worker that is still free is on a node where no twin may go, so it does not count.
    int workers =
        tasks.workers()
            + stragglers.size()
            + (mayShun ? state.workers().pool(pool.getName()).free().size() : 0);
    return new Demand(job.spec(), pool, workers, mayShun ? shunned : tasks.blacklist());
  }

  private static int waitingIn(String pool, Job job, int[] startable) {
    Stage setup = job.stage(Role.SETUP);
    boolean settingUp = setup != null && setup.isOpen() && !setup.isComplete() && !job.hasVerdict();
    int now = cleansUpIn(pool, job) ? 1 : 0;
    int afterSetup = 0;
    for (int index = 0; index < startable.length; index++) {
      Stage stage = job.stages().get(index);
      if (stage.spec().getPool().equals(pool)) {
        now += startable[index];
        if (settingUp && stage.role() == Role.WORK && stage.inputs().isEmpty()) {
          afterSetup += withinLimit(stage);
        }
      }
    }
    // Workers start while the job is set up; the one that sets it up will be among them.
    boolean sharesPool = setup != null && setup.spec().getPool().equals(pool);
    return now + Math.max(0, afterSetup - (sharesPool ? 1 : 0));
  }

  /**
   * How many attempts each stage could start. A consumer that would only wait for its input gets
   * none while an earlier stage could use the slot.
   */
  static int[] startable(Job job, State state) {
    List<Stage> stages = job.stages();
    int[] startable = new int[stages.size()];
    boolean earlierWaits = false;
    for (int index = 0; index < startable.length; index++) {
      Stage stage = stages.get(index);
      if (stage.isOpen()
          && mayRun(stage)
          && !(stage.lacksInput() && (earlierWaits || givesWay(stage, state)))) {
        startable[index] = withinLimit(stage);
        earlierWaits |= startable[index] > 0;
      }
    }
    return startable;
  }

  /** Or else a consumer that was preempted for another job would take that room back. */
  private static boolean givesWay(Stage consumer, State state) {
    Job job = consumer.job();
    return consumer.firstReadyAgain() != null
        && state.activeJobs().stream()
            .anyMatch(
                other ->
                    !other.equals(job)
                        && !other.waitingFor().isEmpty()
                        && other.spec().getPriority() >= job.spec().getPriority());
  }

  /** Whether the job has, or may come to have, something to start in the pool. */
  static boolean needs(Job job, String pool) {
    if (job.isFinished() || job.isCleanupAbandoned()) {
      return false;
    }
    for (Stage stage : job.stages()) {
      if (stage.spec().getPool().equals(pool)
          && ((mayRun(stage) && stage.unfinishedTasks() > 0) || !stage.attempts().isEmpty())) {
        return true;
      }
    }
    return cleansUpIn(pool, job);
  }

  static String poolOf(Job job, AttemptId cleanup) {
    return requireNonNull(job.stage(cleanup.getStage())).spec().getPool();
  }

  private static boolean cleansUpIn(String pool, Job job) {
    for (AttemptId cleanup : job.cleanups()) {
      if (poolOf(job, cleanup).equals(pool)) {
        return true;
      }
    }
    return false;
  }

  private static boolean mayRun(Stage stage) {
    Job job = stage.job();
    return !job.isFinished()
        && !job.isCleanupAbandoned()
        && job.hasVerdict() == (stage.role() == Role.ABORT);
  }

  private static int withinLimit(Stage stage) {
    int limit = stage.spec().getRunningLimit();
    return limit <= 0
        ? stage.readyCount()
        : Math.min(stage.readyCount(), limit - stage.runningAttempts());
  }
}
