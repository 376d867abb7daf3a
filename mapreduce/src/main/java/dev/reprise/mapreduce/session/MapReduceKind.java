package dev.reprise.mapreduce.session;

import static java.util.Objects.requireNonNull;

import dev.reprise.engine.JobFolder;
import dev.reprise.engine.RefusedException;
import dev.reprise.engine.client.JobLedger;
import dev.reprise.engine.client.JobReplica;
import dev.reprise.engine.session.JobKind;
import dev.reprise.engine.session.SessionSetting;
import dev.reprise.mapreduce.JobConfs;
import dev.reprise.mapreduce.Names;
import dev.reprise.mapreduce.Settings;
import dev.reprise.mapreduce.plan.JobClassPath;
import dev.reprise.mapreduce.plan.Planner;
import dev.reprise.mapreduce.plan.TaskContainer;
import dev.reprise.mapreduce.report.EndNotification;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.PoolSpec;
import dev.reprise.state.Job;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.counters.Limits;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Plans a session's MapReduce jobs from what their clients staged, and cleans up after them. */
public final class MapReduceKind implements JobKind {
  private static final Logger LOG = LoggerFactory.getLogger(MapReduceKind.class);

  /** What differs between a session on YARN and one without. */
  interface Surroundings {
    /** See {@link JobKind#newJobId}. */
    String newJobId() throws IOException;

    /** Refuses a job with settings that cannot be honoured here. */
    default void admit(JobConf conf) throws RefusedException {}

    /** The job has been archived. */
    default void publish(Job job, JobLedger ledger, JobConf conf, File settings)
        throws IOException {}
  }

  private final JobConf session;
  private final Surroundings surroundings;
  private final SharedPools pools;

  MapReduceKind(JobConf session, Surroundings surroundings) throws IOException {
    this.session = session;
    this.surroundings = surroundings;
    this.pools = new SharedPools(session);
    // The first limits in a JVM stay, and each job's own have been enforced by the time its
    // counters are read here.
    Configuration generous = new Configuration(false);
    List.of(
            MRJobConfig.COUNTERS_MAX_KEY,
            MRJobConfig.COUNTER_GROUPS_MAX_KEY,
            MRJobConfig.COUNTER_NAME_MAX_KEY,
            MRJobConfig.COUNTER_GROUP_NAME_MAX_KEY)
        .forEach(key -> generous.setInt(key, Integer.MAX_VALUE));
    Limits.init(generous);
  }

  /** Its ids count from its master's start, so no two masters give the same. */
  public static MapReduceKind standalone(Configuration cluster) throws IOException {
    JobConfs.loadHadoopDefaults();
    String prefix = Long.toString(System.currentTimeMillis());
    AtomicInteger last = new AtomicInteger();
    return new MapReduceKind(
        new JobConf(cluster), () -> new JobID(prefix, last.incrementAndGet()).toString());
  }

  /** As a job that changes no setting would have it. */
  public PoolSpec defaultPool() {
    return TaskContainer.of(session, TaskType.MAP).toPool(SessionSetting.DEFAULT_POOL).build();
  }

  @Override
  public String name() {
    return Names.MAPREDUCE;
  }

  @Override
  public String newJobId() throws IOException {
    return surroundings.newJobId();
  }

  @Override
  public JobSpec plan(JobSpec draft, JobFolder folder) throws IOException {
    SessionFiles files = new SessionFiles(draft.getId(), draft.getPayload(), folder, session);
    return files.asOwner(
        () -> {
          JobConf conf = files.settings();
          surroundings.admit(conf);
          String notifier = MRJobConfig.MR_JOB_END_NOTIFICATION_CUSTOM_NOTIFIER_CLASS;
          if (Settings.notifiesEnd(conf) && !conf.getTrimmed(notifier, "").isEmpty()) {
            throw new RefusedException(
                "a session's master runs no code of its jobs, and so cannot honour " + notifier);
          }
          JobClassPath classPath = JobClassPath.of(conf, files.linkCode(conf).toFile());
          JobSpec.Builder job =
              new Planner(JobID.forName(draft.getId()), conf, classPath)
                  .planForSession(files.staging(), draft.getHistoryFolder());
          return pools
              .rename(job, conf, classPath, files.linkNames())
              .setKind(draft.getKind())
              .setPayload(files.payloadWith(classPath))
              .addAllFiles(draft.getFilesList())
              .setPriority(Priorities.of(conf))
              .build();
        });
  }

  /** The staging folder goes last, so if it is gone, all has been done. */
  @Override
  public void finish(JobReplica.View end, JobFolder folder) throws IOException {
    Job job = requireNonNull(end.job());
    SessionFiles files = new SessionFiles(job.id(), job.spec().getPayload(), folder, session);
    Path staging = files.staging();
    // As the session's own user, since the job's tokens may have expired.
    FileSystem fs = staging.getFileSystem(session);
    if (!fs.exists(staging)) {
      return;
    }
    JobConf conf = files.settings();
    try {
      surroundings.publish(job, end.ledger(), conf, files.settingsFile().toFile());
    } catch (IOException | RuntimeException e) {
      LOG.error("Could not publish {} to the history server", job.id(), e);
    }
    if (Settings.notifiesEnd(conf)) {
      EndNotification.send(JobID.forName(job.id()), job.state(), conf, new File(""));
    }
    if (files.hasSharedStaging()
        && !Settings.keepsStaging(conf)
        && staging.getName().equals(job.id())) {
      fs.delete(staging, true);
    }
  }
}
