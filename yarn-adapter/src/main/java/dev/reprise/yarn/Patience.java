package dev.reprise.yarn;

import dev.reprise.decide.Policy;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** The settings that say how long masters and workers wait for each other. */
public final class Patience {
  public static final String WORKER_TIMEOUT = "reprise.worker.timeout-ms";
  public static final String COMMIT_LEASE = "reprise.commit.lease-ms";
  public static final String ORPHAN_TIMEOUT = "reprise.worker.orphan-timeout-ms";

  /** A few heartbeats; less would end healthy workers. */
  private static final long LEAST_MILLIS = 5_000;

  /**
   * YARN's default. Its own field for this has another type in older releases, and fails to link.
   */
  private static final long AM_EXPIRY_MILLIS = 900_000;

  private Patience() {}

  public static Policy policy(Configuration conf) throws IOException {
    return Policy.DEFAULT.withPatience(
        millis(conf, WORKER_TIMEOUT, Policy.DEFAULT.workerAbsence()),
        millis(conf, COMMIT_LEASE, Policy.DEFAULT.lease()));
  }

  /** By default, longer than YARN takes to replace a master that hangs. */
  public static Duration withoutMaster(Configuration conf) throws IOException {
    long expiry =
        conf.getTimeDuration(
            YarnConfiguration.RM_AM_EXPIRY_INTERVAL_MS, AM_EXPIRY_MILLIS, TimeUnit.MILLISECONDS);
    return Duration.ofMillis(
        millis(conf, ORPHAN_TIMEOUT, expiry + Duration.ofMinutes(5).toMillis()));
  }

  private static long millis(Configuration conf, String key, long fallback) throws IOException {
    String value = conf.getTrimmed(key, Long.toString(fallback));
    if (!value.matches("\\d{1,12}") || Long.parseLong(value) < LEAST_MILLIS) {
      throw new IOException(
          key
              + " is '"
              + value
              + "', but must be a number of milliseconds, at least "
              + LEAST_MILLIS);
    }
    return Long.parseLong(value);
  }
}
