package dev.reprise.decide;

import dev.reprise.decide.Backlog.Demand;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.PoolSpec;
import dev.reprise.state.Job;
import dev.reprise.state.JobSpecs;
import dev.reprise.state.Stage;
import dev.reprise.state.State;
import dev.reprise.state.Worker;
import dev.reprise.state.Workers;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/**
 * Divides a session's workers among its pools. Jobs of one pool take turns at its workers, but a
 * job of another pool gets its share only if one of them makes room. No running attempt is stopped
 * for that.
 */
record Shares(Decision decision) {
  /**
   * Whose turn it is: by priority, then the job that runs least, then the one that has had least.
   */
  static final Comparator<Job> ORDER =
      Comparator.comparing((Job job) -> job.spec().getPriority(), Comparator.reverseOrder())
          .thenComparingLong(job -> sum(job, Stage::runningAttempts))
          .thenComparingLong(job -> sum(job, Stage::succeededTasks))
          .thenComparingLong(Job::submitPosition);

  /** The workers that one job could keep busy in one pool. */
  private record Claim(String pool, int workers) {}

  private static long sum(Job job, ToIntFunction<Stage> figure) {
    long sum = 0;
    for (Stage stage : job.stages()) {
      sum += figure.applyAsInt(stage);
    }
    return sum;
  }

  /** Holds each pool to its share and all to the maximum, and adds what the minimum lacks. */
  static List<Demand> bound(List<Demand> demand, State state, Sharing sharing) {
    Workers workers = state.workers();
    // A lone pool asks beyond the room, since a cluster makes room only for what it is asked for.
    Map<String, Integer> shares =
        divide(state, demand.size() > 1 ? sharing.capacity() : sharing.maximum());
    int spare = Math.max(0, sharing.maximum() - workers.all().size());
    boolean anyLacks = false;
    List<Demand> bounded = new ArrayList<>();
    for (Demand wanted : demand) {
      Workers.Pool pool = workers.pool(wanted.pool().getName());
      int growth =
          Math.max(
              0,
              Math.min(
                  spare, shares.getOrDefault(wanted.pool().getName(), 0) - pool.usableCount()));
      int granted = Math.min(wanted.workers(), pool.size() + growth);
      spare -= Math.max(0, granted - pool.size());
      anyLacks |= wanted.workers() > pool.size();
      bounded.add(wanted.withWorkers(granted));
    }
    String warm = sharing.warmPool().getName();
    int lacking = Math.min(spare, sharing.minimum() - usable(workers, JobSpecs::isShared));
    if (lacking > 0 && !anyLacks && workers.failedStarts(warm) < WorkerRules.MAX_FAILED_STARTS) {
      bounded.removeIf(wanted -> wanted.pool().getName().equals(warm));
      bounded.add(
          new Demand(
              JobSpec.getDefaultInstance(),
              sharing.warmPool(),
              workers.pool(warm).size() + lacking,
              Set.of()));
    }
    return bounded;
  }

  /**
   * Retires free workers of pools that have more than their share, as far as others need the room.
   */
  void makeRoom() {
    Sharing sharing = decision.policy().sharing();
    Workers workers = decision.state().workers();
    if (sharing == null || !workers.hasFree()) {
      return;
    }
    Map<String, Integer> shares = divide(decision.state(), sharing.capacity());
    int lacking = usable(workers, pool -> true) - sharing.capacity();
    int wanted = 0;
    for (Map.Entry<String, Integer> share : shares.entrySet()) {
      wanted += Math.max(0, share.getValue() - workers.pool(share.getKey()).usableCount());
    }
    lacking = Math.min(wanted, lacking + wanted);
    for (String name : lacking > 0 ? workers.poolNames() : List.<String>of()) {
      Workers.Pool pool = workers.pool(name);
      for (Worker worker : List.copyOf(pool.free())) {
        if (lacking > 0 && pool.usableCount() > shares.getOrDefault(name, 0)) {
          retire(worker);
          lacking--;
        }
      }
    }
  }

  /** For a stage that has long waited, because the room that was reported may never be granted. */
  boolean retireAnotherPools(Stage starved) {
    Optional<Worker> idle =
        decision.policy().sharing() == null
            ? Optional.empty()
            : decision.state().workers().all().stream()
                .filter(
                    worker ->
                        worker.isAttached()
                            && !worker.isRetired()
                            && worker.attempts().isEmpty()
                            && !worker.pool().equals(starved.spec().getPool()))
                .findFirst();
    idle.ifPresent(this::retire);
    return idle.isPresent();
  }

  boolean keepsWarm(Worker worker) {
    Sharing sharing = decision.policy().sharing();
    return sharing != null
        && JobSpecs.isShared(worker.pool())
        && usable(decision.state().workers(), JobSpecs::isShared) <= sharing.minimum();
  }

  private void retire(Worker worker) {
    new WorkerRules(decision).retire(worker.id(), "another pool needs its room");
  }

  private static int usable(Workers workers, Predicate<String> pools) {
    return workers.poolNames().stream()
        .filter(pools)
        .mapToInt(name -> workers.pool(name).usableCount())
        .sum();
  }

  /**
   * Each priority gets what the higher ones leave, in equal parts; what a job cannot use goes to
   * the rest.
   */
  private static Map<String, Integer> divide(State state, int capacity) {
    Map<String, Integer> shares = new LinkedHashMap<>();
    int left = capacity;
    for (List<Claim> claims : claimsByPriority(state)) {
      int level = levelOf(claims, left);
      for (Claim claim : claims) {
        left -= Math.min(level, claim.workers());
      }
      for (Claim claim : claims) {
        // By age, so that the odd worker does not move from pool to pool.
        int odd = claim.workers() > level && left > 0 ? 1 : 0;
        left -= odd;
        shares.merge(claim.pool(), Math.min(level, claim.workers()) + odd, Integer::sum);
      }
    }
    return shares;
  }

  /** The most that each claim can have without all of them passing the capacity. */
  private static int levelOf(List<Claim> claims, int capacity) {
    int left = capacity;
    int unmet = claims.size();
    for (int workers : claims.stream().mapToInt(Claim::workers).sorted().toArray()) {
      if (workers > left / unmet) {
        return left / unmet;
      }
      left -= workers;
      unmet--;
    }
    return capacity;
  }

  private static Collection<List<Claim>> claimsByPriority(State state) {
    Map<Integer, List<Claim>> claims = new TreeMap<>(Comparator.reverseOrder());
    for (Job job : state.activeJobs()) {
      int[] startable = Backlog.startable(job, state);
      for (PoolSpec pool : job.isFinished() ? List.<PoolSpec>of() : job.spec().getPoolsList()) {
        int busy =
            (int)
                sum(
                    job,
                    stage ->
                        stage.spec().getPool().equals(pool.getName())
                            ? stage.attempts().size()
                            : 0);
        claims
            .computeIfAbsent(job.spec().getPriority(), priority -> new ArrayList<>())
            .add(
                new Claim(
                    pool.getName(),
                    busy + Backlog.waitingIn(pool, job, startable, state).workers()));
      }
    }
    return claims.values();
  }
}
