package dev.reprise.mapreduce.plan;

import static java.util.Objects.requireNonNull;

import dev.reprise.mapreduce.JobConfs;
import dev.reprise.mapreduce.Names;
import dev.reprise.mapreduce.Settings;
import dev.reprise.mapreduce.master.MapReduceFrontend;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.PoolSpec;
import dev.reprise.yarn.YarnFramework;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.JobID;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.mapreduce.counters.Limits;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.mapreduce.security.token.JobTokenIdentifier;
import org.apache.hadoop.mapreduce.v2.util.MRApps;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.api.records.URL;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;

/** Plans a staged job inside its ApplicationMaster, and describes its workers' containers. */
public final class MapReduceOnYarn implements YarnFramework {
  /** Where a user's uploads of Reprise and, by default, histories are kept: beside the staging. */
  public static Path homeFor(Path staging) {
    return new Path(staging.getParent().getParent(), ".reprise");
  }

  public static Path historyFolder(Path staging, Configuration conf) throws IOException {
    String named = conf.getTrimmed(Settings.HISTORY_DIR, "");
    Path folder = named.isEmpty() ? new Path(homeFor(staging), "history") : new Path(named);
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
        new Planner(jobId, conf, classPath)
            .planForCluster(staging, historyFolder(staging, conf).toString());
    Map<String, Needs> needs =
        spec.getPoolsList().stream()
            .collect(
                Collectors.toMap(
                    PoolSpec::getName,
                    pool -> TaskContainer.of(conf, Planner.typeOf(pool)).toNeeds()));
    // Hadoop Pipes proves itself to its child process with this token.
    TokenCache.setJobToken(jobToken(jobId, credentials), credentials);
    return new Application() {
      @Override
      public JobSpec job() {
        return spec;
      }

      @Override
      public Needs needs(PoolSpec pool) {
        return requireNonNull(needs.get(pool.getName()));
      }

      @Override
      public Iterable<Integer> ports() {
        Configuration.IntegerRanges range =
            conf.getRange(MRJobConfig.MR_AM_JOB_CLIENT_PORT_RANGE, "");
        return range.isEmpty() ? List.of(0) : range;
      }

      @Override
      public Duration patienceWithYarn() {
        return Duration.ofMillis(
            conf.getLong(
                MRJobConfig.MR_AM_TO_RM_WAIT_INTERVAL_MS,
                MRJobConfig.DEFAULT_MR_AM_TO_RM_WAIT_INTERVAL_MS));
      }

      @Override
      public WorkerContainer container(PoolSpec pool) throws IOException {
        TaskJvm jvm = TaskJvm.of(conf, Planner.typeOf(pool));
        Map<String, String> environment = new HashMap<>(jvm.environment());
        classPath
            .environment(conf, classPath.framework())
            .forEach(
                (name, value) -> environment.merge(name, value, (user, ours) -> ours + ":" + user));
        return new WorkerContainer(
            resources(conf, staging),
            environment,
            options(jvm, conf),
            credentials,
            shuffleServices(jobId, credentials),
            Map.of(
                ApplicationAccessType.VIEW_APP,
                    conf.get(MRJobConfig.JOB_ACL_VIEW_JOB, MRJobConfig.DEFAULT_JOB_ACL_VIEW_JOB),
                ApplicationAccessType.MODIFY_APP,
                    conf.get(
                        MRJobConfig.JOB_ACL_MODIFY_JOB, MRJobConfig.DEFAULT_JOB_ACL_MODIFY_JOB)));
      }

      @Override
      public boolean keepsStaging() {
        return Settings.keepsStaging(conf);
      }
    };
  }

  /** The options that every container of a job has: its temporary folder, and logging. */
  public static String containerOptions(JobConf conf, @Nullable Task task) {
    List<String> options =
        new ArrayList<>(
            List.of("-Djava.io.tmpdir=$PWD/" + YarnConfiguration.DEFAULT_CONTAINER_TEMP_DIR));
    MRApps.addLog4jSystemProperties(task, options, conf);
    return String.join(" ", options);
  }

  private static String options(TaskJvm jvm, JobConf conf) {
    // Hadoop derives the logging options from a task; a map's are right for either kind but for the
    // level.
    JobConf logging = new JobConf(conf);
    logging.set(MRJobConfig.MAP_LOG_LEVEL, jvm.logLevel());
    return jvm.options().replace("@taskid@", "$CONTAINER_ID")
        + " "
        + containerOptions(logging, new MapTask());
  }

  private static Map<String, LocalResource> resources(JobConf conf, Path staging)
      throws IOException {
    Map<String, LocalResource> resources = new HashMap<>();
    resources.put(CONF_FILE, resource(new Path(staging, CONF_FILE), LocalResourceType.FILE, conf));
    if (conf.getJar() != null) {
      LocalResource jar = resource(new Path(conf.getJar()), LocalResourceType.PATTERN, conf);
      jar.setPattern(conf.getJarUnpackPattern().pattern());
      resources.put(MRJobConfig.JOB_JAR, jar);
    }
    MRApps.setupDistributedCache(conf, resources);
    return resources;
  }

  private static LocalResource resource(Path path, LocalResourceType type, Configuration conf)
      throws IOException {
    FileStatus file = path.getFileSystem(conf).getFileStatus(path);
    // The fragment is part of a resource's identity: with the master's, the node reuses its
    // download.
    URI uri =
        type == LocalResourceType.PATTERN
            ? URI.create(file.getPath().toUri() + "#" + MRJobConfig.JOB_JAR)
            : file.getPath().toUri();
    return LocalResource.newInstance(
        URL.fromURI(uri),
        type,
        LocalResourceVisibility.APPLICATION,
        file.getLen(),
        file.getModificationTime());
  }

  /**
   * An uber job's map output is served for its master's container, so that needs the secret too.
   */
  public static Map<String, ByteBuffer> masterServices(
      org.apache.hadoop.mapreduce.JobID job, Credentials credentials, Configuration conf)
      throws IOException {
    return Uber.isAskedFor(conf) ? shuffleServices(job, credentials) : Map.of();
  }

  private static Map<String, ByteBuffer> shuffleServices(
      org.apache.hadoop.mapreduce.JobID job, Credentials credentials) throws IOException {
    DataOutputBuffer bytes = new DataOutputBuffer();
    jobToken(job, credentials).write(bytes);
    return Map.of(Names.SHUFFLE_SERVICE, ByteBuffer.wrap(bytes.getData(), 0, bytes.getLength()));
  }

  /** Of the client's secret, so that it stays the same under every master. */
  private static Token<JobTokenIdentifier> jobToken(
      org.apache.hadoop.mapreduce.JobID job, Credentials credentials) {
    JobTokenIdentifier identifier = new JobTokenIdentifier(new Text(job.toString()));
    return new Token<>(
        identifier.getBytes(),
        TokenCache.getShuffleSecretKey(credentials),
        identifier.getKind(),
        identifier.getJobId());
  }
}
