package dev.reprise.mapreduce.plan;

import dev.reprise.mapreduce.JobConfs;
import dev.reprise.mapreduce.Names;
import dev.reprise.mapreduce.Settings;
import dev.reprise.mapreduce.master.MapReduceFrontend;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.PoolSpec;
import dev.reprise.yarn.ContainerSpec;
import dev.reprise.yarn.Homes;
import dev.reprise.yarn.YarnFramework;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.JobID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.mapreduce.counters.Limits;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;

/** Plans a staged job inside its ApplicationMaster, and describes its workers' containers. */
public final class MapReduceOnYarn implements YarnFramework {
  public static Path historyFolder(Configuration conf) throws IOException {
    String named = conf.getTrimmed(Settings.HISTORY_DIR, "");
    Path folder = named.isEmpty() ? Homes.histories(conf) : new Path(named);
    return folder.getFileSystem(conf).makeQualified(folder);
  }

  @Override
  public String name() {
    return Names.MAPREDUCE;
  }

  @Override
  public Configuration loadConfiguration() {
    JobConf conf = JobConfs.load(new File(CONF_FILE));
    Limits.init(conf);
    return conf;
  }

  @Override
  public Frontend listen(ApplicationAttemptId attempt, String bindHost, Configuration conf) {
    return new MapReduceFrontend(attempt, bindHost, (JobConf) conf);
  }

  @Override
  public Application plan(
      ApplicationId id, Path staging, Configuration loaded, Credentials credentials)
      throws IOException {
    JobConf conf = (JobConf) loaded;
    JobID jobId = JobID.downgrade(TypeConverter.fromYarn(id));
    JobClassPath classPath = JobClassPath.of(conf, new File("").getAbsoluteFile());
    JobSpec spec =
        new Planner(jobId, conf, classPath).planForCluster(staging, historyFolder(conf).toString());
    TokenCache.setJobToken(TaskContainers.jobToken(jobId, credentials), credentials);

    return new Application() {
      @Override
      public JobSpec job() {
        return spec;
      }

      @Override
      public Iterable<Integer> ports() {
        Configuration.IntegerRanges range =
            conf.getRange(MRJobConfig.MR_AM_JOB_CLIENT_PORT_RANGE, "");
        return range.isEmpty() ? List.of(0) : range;
      }

      @Override
      public Duration patienceWithYarn() {
        return TaskContainers.patienceWithYarn(conf);
      }

      @Override
      public ContainerSpec container(JobSpec job, PoolSpec pool) throws IOException {
        return TaskContainers.describe(
            conf,
            pool,
            classPath.environment(conf, classPath.framework()),
            TaskContainers.resources(conf, staging, LocalResourceVisibility.APPLICATION),
            jobId,
            credentials);
      }

      @Override
      public boolean keepsStaging() {
        return Settings.keepsStaging(conf);
      }
    };
  }
}
