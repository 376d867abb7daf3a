package dev.reprise.engine.session;

import dev.reprise.engine.RefusedException;
import dev.reprise.proto.PoolSpec;
import dev.reprise.state.JobSpecs;
import java.time.Duration;
import java.util.List;

/**
 * How a session behaves. Each of its masters may be given another.
 *
 * @param defaultPool for the minimum, and for stages that name no pool
 * @param workerIdle how long a worker above the minimum is kept without work
 * @param idleTimeout how long the session lasts without a job; zero for ever
 * @param retainedJobs how many finished jobs it answers for
 * @param user owns the session and its jobs
 * @param historyFolder for jobs that name none
 * @param ownsHistories whether a history in that folder is deleted when its job is forgotten
 */
public record SessionSetting(
    PoolSpec defaultPool,
    int minWorkers,
    int maxWorkers,
    Duration workerIdle,
    Duration idleTimeout,
    int retainedJobs,
    String user,
    String historyFolder,
    boolean ownsHistories,
    List<JobKind> kinds) {
  public static final String DEFAULT_POOL = JobSpecs.SHARED_POOL_PREFIX + "default";
  public static final int DEFAULT_MIN_WORKERS = 1;
  public static final int DEFAULT_MAX_WORKERS = 1_000;
  public static final Duration DEFAULT_WORKER_IDLE = Duration.ofMinutes(1);
  public static final int DEFAULT_RETAINED_JOBS = 1_000;

  JobKind kind(String name) throws RefusedException {
    return kinds.stream()
        .filter(kind -> kind.name().equals(name))
        .findFirst()
        .orElseThrow(
            () -> new RefusedException("this session runs no jobs of the kind '" + name + "'"));
  }
}
