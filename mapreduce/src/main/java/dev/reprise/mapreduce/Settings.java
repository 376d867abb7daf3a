package dev.reprise.mapreduce;

import dev.reprise.engine.PlainText;
import dev.reprise.engine.RefusedException;
import dev.reprise.yarn.MasterContainer;
import dev.reprise.yarn.Patience;
import dev.reprise.yarn.Sources;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.slf4j.LoggerFactory;

/** Reprise's own settings, and its stand on Hadoop's. */
public final class Settings {
  public static final String FRAMEWORK = "reprise";
  public static final String TARGET = "reprise.target";
  public static final String HISTORY_DIR = "reprise.history.dir";
  public static final String STATE_DIR = "reprise.state.dir";
  public static final String LOCAL_WORKERS = "reprise.local.workers";
  public static final String REUSE_WORKERS = "reprise.worker.reuse";

  public static final String SPECULATION_POLICY = "reprise.speculation.policy";

  private static final List<String> KNOWN =
      List.of(
          TARGET,
          HISTORY_DIR,
          STATE_DIR,
          LOCAL_WORKERS,
          MasterContainer.BIND_HOST,
          REUSE_WORKERS,
          SPECULATION_POLICY,
          Patience.WORKER_TIMEOUT,
          Patience.ORPHAN_TIMEOUT,
          Patience.COMMIT_LEASE);

  private static final String STOCK_SHUFFLE = "org.apache.hadoop.mapreduce.task.reduce.Shuffle";

  /** Switches of Hadoop's master that do nothing here, and bear on neither results nor security. */
  private static final List<String> IGNORED =
      List.of(
          MRJobConfig.TASK_PROFILE,
          MRJobConfig.MAPREDUCE_JOB_EMIT_TIMELINE_DATA,
          MRJobConfig.TASK_PREEMPTION,
          MRJobConfig.MR_NUM_OPPORTUNISTIC_MAPS_PERCENT);

  private Settings() {}

  public static void setUnlessSetByUser(Configuration conf, String key, String value) {
    if (!Sources.isSetByUser(conf, key)) {
      conf.set(key, value);
    }
  }

  /**
   * For what only changes speed. Tools such as Pig copy every default, which then seems the user's.
   */
  public static void setUnlessChanged(
      Configuration conf, String key, Object hadoopsDefault, String value) {
    if (conf.getTrimmed(key, hadoopsDefault.toString()).equals(hadoopsDefault.toString())) {
      conf.set(key, value);
    }
  }

  public static int localWorkers(Configuration conf) throws IOException {
    String value =
        conf.getTrimmed(
            LOCAL_WORKERS, Integer.toString(Runtime.getRuntime().availableProcessors()));
    if (!value.matches("[1-9]\\d{0,3}")) {
      throw new RefusedException(
          LOCAL_WORKERS + " is '" + value + "', but must be a number from 1 to 9999");
    }
    return Integer.parseInt(value);
  }

  public static boolean reusesWorkers(Configuration conf) throws IOException {
    String value = conf.getTrimmed(REUSE_WORKERS, "true");
    if (!value.matches("(?i)true|false")) {
      throw new RefusedException(REUSE_WORKERS + " is '" + value + "', but must be true or false");
    }
    return Boolean.parseBoolean(value);
  }

  public static boolean notifiesEnd(Configuration conf) {
    return !conf.getTrimmed(MRJobConfig.MR_JOB_END_NOTIFICATION_URL, "").isEmpty();
  }

  public static boolean recovers(Configuration conf) {
    return conf.getBoolean(MRJobConfig.MR_AM_JOB_RECOVERY_ENABLE, true);
  }

  /** Whether YARN's proxy, which checks no job's ACLs, may show what runs under these settings. */
  public static boolean isPublic(Configuration conf) {
    return !conf.getBoolean(MRConfig.MR_ACLS_ENABLED, false);
  }

  public static boolean keepsStaging(JobConf conf) {
    return conf.getKeepFailedTaskFiles() || conf.getKeepTaskFilesPattern() != null;
  }

  /**
   * Refuses a job whose settings are wrong, or bear on results or security and cannot be honoured.
   */
  public static void check(Configuration conf) throws IOException {
    checkStorable(conf);
    for (String key :
        List.of(MRConfig.SHUFFLE_SSL_ENABLED_KEY, MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA)) {
      if (conf.getBoolean(key, false)) {
        throw unsupported(conf, key);
      }
    }
    if (!conf.getTrimmed(MRConfig.SHUFFLE_CONSUMER_PLUGIN, STOCK_SHUFFLE).equals(STOCK_SHUFFLE)) {
      throw unsupported(conf, MRConfig.SHUFFLE_CONSUMER_PLUGIN);
    }
    for (String name : conf.getPropsWithPrefix(FRAMEWORK + ".").keySet()) {
      // Not refused, since a site's settings may serve several versions.
      if (!KNOWN.contains(FRAMEWORK + "." + name)) {
        LoggerFactory.getLogger(Settings.class)
            .warn(
                "Reprise has no setting {}.{}; it has {}",
                FRAMEWORK,
                name,
                String.join(", ", KNOWN));
      }
    }
    for (String key : IGNORED) {
      if (!conf.getTrimmed(key, "false").matches("(?i)false|0")) {
        LoggerFactory.getLogger(Settings.class)
            .warn("Reprise ignores {}={}", key, conf.getTrimmed(key));
      }
    }
    Patience.policy(conf);
    Patience.withoutMaster(conf);
    reusesWorkers(conf);
    SpeculationSettings.check(conf);
  }

  /** Hadoop writes any character into {@code job.xml}, and then cannot read the file. */
  public static void checkStorable(Iterable<Map.Entry<String, String>> settings)
      throws RefusedException {
    for (Map.Entry<String, String> setting : settings) {
      for (char character : (setting.getKey() + setting.getValue()).toCharArray()) {
        if (character < ' ' && character != '\t' && character != '\n' && character != '\r') {
          throw new RefusedException(
              "%s holds the control character U+%04X, which Hadoop's XML settings cannot store"
                  .formatted(PlainText.of(setting.getKey()), (int) character));
        }
      }
    }
  }

  private static IOException unsupported(Configuration conf, String key) {
    return new RefusedException(
        "Reprise cannot honour "
            + key
            + "="
            + conf.getTrimmed(key)
            + "; run this job with "
            + MRConfig.FRAMEWORK_NAME
            + "=yarn");
  }
}
