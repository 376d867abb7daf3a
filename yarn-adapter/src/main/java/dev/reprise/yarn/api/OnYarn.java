package dev.reprise.yarn.api;

import dev.reprise.api.Target;
import dev.reprise.engine.embedded.Remote;
import dev.reprise.yarn.Homes;
import dev.reprise.yarn.session.OwnApplication;
import dev.reprise.yarn.session.SessionTargets;
import org.apache.hadoop.conf.Configuration;

/** Runs an engine's jobs on the cluster whose settings are on the class path, or given. */
public final class OnYarn {
  private OnYarn() {}

  /**
   * In the session with this application id. It keeps the state, so the engine's folder is not
   * used.
   */
  public static Target session(String applicationId) {
    return session(applicationId, Homes.clusterSettings());
  }

  /** Likewise with these settings. */
  public static Target session(String applicationId, Configuration cluster) {
    return folder -> new Remote(SessionTargets.accessTo(applicationId, () -> cluster));
  }

  /**
   * In a YARN application of the engine's own, whose containers get this JVM's class path. The
   * folder remembers it, so that an engine opened there after a crash finds its jobs still running.
   * Closing the engine ends the application, unless a job is unfinished; it ends by itself after an
   * hour without one.
   */
  public static Target application(int maxWorkers, int workerMemoryMb) {
    return application(maxWorkers, workerMemoryMb, Homes.clusterSettings());
  }

  /** Likewise with these settings. */
  public static Target application(int maxWorkers, int workerMemoryMb, Configuration cluster) {
    if (maxWorkers < 1 || workerMemoryMb < 128) {
      throw new IllegalArgumentException(
          "an application needs at least one worker of at least 128 MB");
    }
    return folder -> OwnApplication.open(folder, maxWorkers, workerMemoryMb, cluster);
  }
}
