package dev.reprise.mapreduce;

import dev.reprise.engine.RefusedException;
import dev.reprise.events.speculation.HadoopPolicy;
import dev.reprise.events.speculation.PeerPolicy;
import dev.reprise.events.speculation.SpeculationPolicy;
import dev.reprise.proto.SpeculationSpec;
import java.io.IOException;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hadoop's settings for speculation, and Reprise's choice of a policy. */
public final class SpeculationSettings {
  private static final Logger LOG = LoggerFactory.getLogger(SpeculationSettings.class);
  private static final String STOCK = "org.apache.hadoop.mapreduce.v2.app.speculate.";

  private SpeculationSettings() {}

  public static SpeculationSpec toSpec(Configuration conf) {
    if (SpeculationPolicy.named(policy(conf)).isEmpty()) {
      throw new IllegalArgumentException(
          "the speculation policy '" + policy(conf) + "' is not on the master's class path");
    }
    return SpeculationSpec.newBuilder()
        .setPolicy(policy(conf))
        .setCap(
            Math.max(
                0,
                conf.getInt(
                    MRJobConfig.SPECULATIVE_MINIMUM_ALLOWED_TASKS,
                    MRJobConfig.DEFAULT_SPECULATIVE_MINIMUM_ALLOWED_TASKS)))
        .setCapOfAllTasks(
            conf.getDouble(
                MRJobConfig.SPECULATIVECAP_TOTAL_TASKS,
                MRJobConfig.DEFAULT_SPECULATIVECAP_TOTAL_TASKS))
        .setCapOfRunningTasks(
            conf.getDouble(
                MRJobConfig.SPECULATIVECAP_RUNNING_TASKS,
                MRJobConfig.DEFAULT_SPECULATIVECAP_RUNNING_TASKS))
        .setRestMillis(
            Math.max(
                0,
                conf.getLong(
                    MRJobConfig.SPECULATIVE_RETRY_AFTER_NO_SPECULATE,
                    MRJobConfig.DEFAULT_SPECULATIVE_RETRY_AFTER_NO_SPECULATE)))
        .setRestAfterTwinMillis(
            Math.max(
                0,
                conf.getLong(
                    MRJobConfig.SPECULATIVE_RETRY_AFTER_SPECULATE,
                    MRJobConfig.DEFAULT_SPECULATIVE_RETRY_AFTER_SPECULATE)))
        .build();
  }

  static void check(Configuration conf) throws IOException {
    if (SpeculationPolicy.named(policy(conf)).isEmpty()) {
      throw new RefusedException(
          Settings.SPECULATION_POLICY
              + " is '"
              + policy(conf)
              + "', but must be "
              + PeerPolicy.NAME
              + ", "
              + HadoopPolicy.NAME
              + " or the name of a policy on the class path");
    }
    warnUnlessStock(conf, MRJobConfig.MR_AM_JOB_SPECULATOR, STOCK + "DefaultSpeculator");
    warnUnlessStock(conf, MRJobConfig.MR_AM_TASK_ESTIMATOR, STOCK + "LegacyTaskRuntimeEstimator");
  }

  private static void warnUnlessStock(Configuration conf, String key, String stock) {
    String named = conf.getTrimmed(key, stock);
    if (!named.equals(stock)) {
      LOG.warn(
          "{} ({}) needs Hadoop's own master; the policy '{}' speculates instead",
          named,
          key,
          policy(conf));
    }
  }

  private static String policy(Configuration conf) {
    String name = conf.getTrimmed(Settings.SPECULATION_POLICY, PeerPolicy.NAME);
    return Stream.of(PeerPolicy.NAME, HadoopPolicy.NAME)
        .filter(name::equalsIgnoreCase)
        .findFirst()
        .orElse(name);
  }
}
