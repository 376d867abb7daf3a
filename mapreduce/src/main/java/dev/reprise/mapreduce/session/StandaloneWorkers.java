package dev.reprise.mapreduce.session;

import dev.reprise.decide.Backlog;
import dev.reprise.engine.JobFolder;
import dev.reprise.engine.local.LocalWorkers;
import dev.reprise.engine.session.SessionSetting;
import dev.reprise.mapreduce.JobConfs;
import dev.reprise.mapreduce.Names;
import dev.reprise.mapreduce.plan.JobClassPath;
import dev.reprise.mapreduce.plan.LocalJvms;
import dev.reprise.mapreduce.plan.TaskContainers;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.PoolSpec;
import dev.reprise.recovery.LocalFolder;
import dev.reprise.state.JobSpecs;
import dev.reprise.yarn.Submission;
import java.io.IOException;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.util.AuxiliaryServiceHelper;

/** Prepares the workers of a standalone node. */
public final class StandaloneWorkers {
  private static final String OWN_FILES = ".reprise";

  private final JobConf node;
  private final Path localDir;
  private final int shufflePort;
  private final byte[] shuffleSecret;

  /** Map output goes below the local folder, as it does below a NodeManager's. */
  public StandaloneWorkers(
      Configuration cluster, Path localDir, int shufflePort, byte[] shuffleSecret) {
    JobConfs.loadHadoopDefaults();
    this.node = new JobConf(cluster);
    this.localDir = localDir;
    this.shufflePort = shufflePort;
    this.shuffleSecret = shuffleSecret.clone();
  }

  /**
   * Fills the worker's working directory. The folder is that of the demand's job, and is not used
   * for the default pool.
   */
  public LocalWorkers.Jvm prepare(Backlog.Demand demand, JobFolder folder, Path home)
      throws IOException {
    PoolSpec pool = demand.pool();
    if (pool.getName().equals(SessionSetting.DEFAULT_POOL)) {
      return shared(node, pool, home);
    }
    JobSpec job = demand.job();
    SessionFiles files = new SessionFiles(job.getId(), job.getPayload(), folder, node);
    return files.asOwner(
        () -> {
          JobConf conf = files.settings();
          if (JobSpecs.isShared(pool.getName())) {
            return shared(conf, pool, home);
          }
          files.linkInto(home, conf);
          // Written anew, since the staging folder may be this node's own copy.
          Files.delete(home.resolve(MRJobConfig.JOB_CONF_FILE));
          write(conf, home.resolve(MRJobConfig.JOB_CONF_FILE));
          Credentials credentials = files.credentials();
          TokenCache.setShuffleSecretKey(shuffleSecret, credentials);
          TokenCache.setJobToken(
              TaskContainers.jobToken(JobID.forName(job.getId()), credentials), credentials);
          return describe(
              conf,
              pool,
              JobClassPath.of(conf, home.toFile()).environment(conf, LocalJvms.ownClassPath()),
              home,
              credentials);
        });
  }

  private LocalWorkers.Jvm shared(JobConf conf, PoolSpec pool, Path home) throws IOException {
    write(node, Files.createDirectories(home.resolve(OWN_FILES)).resolve("session.xml"));
    Credentials credentials = new Credentials();
    TokenCache.setShuffleSecretKey(shuffleSecret, credentials);
    return describe(
        conf,
        pool,
        Map.of(
            "CLASSPATH",
            LocalJvms.ownClassPath(),
            Names.SESSION_SETTINGS,
            OWN_FILES + "/session.xml"),
        home,
        credentials);
  }

  private LocalWorkers.Jvm describe(
      JobConf conf, PoolSpec pool, Map<String, String> classes, Path home, Credentials credentials)
      throws IOException {
    LocalFolder own = new LocalFolder(Files.createDirectories(home.resolve(OWN_FILES)));
    own.publish("credentials", file -> file.append(Submission.toBytes(credentials)));
    Map<String, String> variables = new HashMap<>(classes);
    AuxiliaryServiceHelper.setServiceDataIntoEnv(
        Names.SHUFFLE_SERVICE,
        ByteBuffer.allocate(Integer.BYTES).putInt(0, shufflePort),
        variables);
    return LocalJvms.describe(
        conf, pool, variables, home, localDir, own.path().resolve("credentials"));
  }

  private static void write(Configuration conf, Path file) throws IOException {
    try (Writer out = Files.newBufferedWriter(file)) {
      conf.writeXml(out);
    }
  }
}
