package dev.reprise.yarn;

import dev.reprise.proto.JobSpec;
import dev.reprise.proto.PoolSpec;
import java.io.IOException;
import java.time.Duration;

/** What a framework tells a master about the workers that it asks YARN for. */
public interface WorkerSupply {
  /**
   * Called once for many workers of the pool.
   *
   * @param job one that has the pool; empty for a session's minimum
   */
  ContainerSpec container(JobSpec job, PoolSpec pool) throws IOException;

  /** How long the master goes on asking after YARN's own client has given up. */
  Duration patienceWithYarn();
}
