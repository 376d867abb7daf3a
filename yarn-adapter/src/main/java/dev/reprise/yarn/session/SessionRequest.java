package dev.reprise.yarn.session;

import dev.reprise.engine.session.SessionSetting;
import dev.reprise.yarn.Keytab;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/**
 * What a session on YARN is started with.
 *
 * @param idleTimeout zero for none
 * @param login null to live on tokens alone
 * @param key null for no TLS
 */
public record SessionRequest(
    String name,
    String queue,
    int masterMemoryMb,
    int minWorkers,
    int maxWorkers,
    Duration workerIdle,
    Duration idleTimeout,
    int retainedJobs,
    @Nullable Login login,
    @Nullable Key key) {
  public record Login(String principal, Path keytab) {}

  public record Key(Path store, String password) {
    @Override
    public String toString() {
      return store.toString();
    }
  }

  private static final String MIN_WORKERS = "reprise.session.min-workers";
  private static final String MAX_WORKERS = "reprise.session.max-workers";
  private static final String WORKER_IDLE = "reprise.session.worker-idle-ms";
  private static final String IDLE_TIMEOUT = "reprise.session.idle-timeout-ms";
  private static final String RETAINED_JOBS = "reprise.session.retained-jobs";

  /** The configuration carries it to each of the session's masters. */
  void writeTo(Configuration conf) {
    conf.setInt(MIN_WORKERS, minWorkers);
    conf.setInt(MAX_WORKERS, maxWorkers);
    conf.setLong(WORKER_IDLE, workerIdle.toMillis());
    conf.setLong(IDLE_TIMEOUT, idleTimeout.toMillis());
    conf.setInt(RETAINED_JOBS, retainedJobs);
    if (login != null) {
      conf.set(Keytab.PRINCIPAL, login.principal());
    }
  }

  static SessionSetting read(
      Configuration conf, SessionFramework.Support support, String historyFolder)
      throws IOException {
    return new SessionSetting(
        support.defaultPool(),
        conf.getInt(MIN_WORKERS, 0),
        conf.getInt(MAX_WORKERS, 0),
        Duration.ofMillis(conf.getLong(WORKER_IDLE, 0)),
        Duration.ofMillis(conf.getLong(IDLE_TIMEOUT, 0)),
        conf.getInt(RETAINED_JOBS, 0),
        UserGroupInformation.getCurrentUser().getShortUserName(),
        historyFolder,
        false,
        support.kinds());
  }
}
