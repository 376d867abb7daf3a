package dev.reprise.mapreduce.plan;

import dev.reprise.mapreduce.Names;
import dev.reprise.proto.PoolSpec;
import dev.reprise.yarn.ContainerSpec;
import dev.reprise.yarn.YarnFramework;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.mapreduce.security.token.JobTokenIdentifier;
import org.apache.hadoop.mapreduce.v2.util.MRApps;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.api.records.URL;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;

/** Describes the containers in which a job's tasks run. */
public final class TaskContainers {
  private TaskContainers() {}

  /**
   * A worker of the pool.
   *
   * @param classes the variables that give it its classes
   * @param application the job whose id comes from the application's, as the shuffle service has it
   */
  public static ContainerSpec describe(
      JobConf conf,
      PoolSpec pool,
      Map<String, String> classes,
      Map<String, LocalResource> resources,
      JobID application,
      Credentials credentials)
      throws IOException {
    TaskJvm jvm = TaskJvm.of(conf, Planner.typeOf(pool));
    Map<String, String> environment = new HashMap<>(jvm.environment());
    classes.forEach(
        (name, value) -> environment.merge(name, value, (user, ours) -> ours + ":" + user));
    // Hadoop derives the logging options from a task; a map's are right for either kind but for the
    // level.
    JobConf logging = new JobConf(conf);
    logging.set(MRJobConfig.MAP_LOG_LEVEL, jvm.logLevel());
    String options =
        jvm.options().replace("@taskid@", "$CONTAINER_ID") + " " + options(logging, new MapTask());
    return new ContainerSpec(
        resources,
        environment,
        options,
        credentials,
        shuffleServices(application, credentials),
        acls(conf));
  }

  /** The options that every container of a job has: its temporary folder, and logging. */
  public static String options(JobConf conf, @Nullable Task task) {
    List<String> options =
        new ArrayList<>(
            List.of("-Djava.io.tmpdir=$PWD/" + YarnConfiguration.DEFAULT_CONTAINER_TEMP_DIR));
    MRApps.addLog4jSystemProperties(task, options, conf);
    return String.join(" ", options);
  }

  public static Map<ApplicationAccessType, String> acls(Configuration conf) {
    return Map.of(
        ApplicationAccessType.VIEW_APP,
        conf.get(MRJobConfig.JOB_ACL_VIEW_JOB, MRJobConfig.DEFAULT_JOB_ACL_VIEW_JOB),
        ApplicationAccessType.MODIFY_APP,
        conf.get(MRJobConfig.JOB_ACL_MODIFY_JOB, MRJobConfig.DEFAULT_JOB_ACL_MODIFY_JOB));
  }

  public static Duration patienceWithYarn(Configuration conf) {
    return Duration.ofMillis(
        conf.getLong(
            MRJobConfig.MR_AM_TO_RM_WAIT_INTERVAL_MS,
            MRJobConfig.DEFAULT_MR_AM_TO_RM_WAIT_INTERVAL_MS));
  }

  /** The job's settings, jar and cache. */
  public static Map<String, LocalResource> resources(
      JobConf conf, Path staging, LocalResourceVisibility visibility) throws IOException {
    Map<String, LocalResource> resources = new HashMap<>();
    resources.put(
        YarnFramework.CONF_FILE,
        resource(
            new Path(staging, YarnFramework.CONF_FILE), LocalResourceType.FILE, visibility, conf));
    if (conf.getJar() != null) {
      LocalResource jar =
          resource(new Path(conf.getJar()), LocalResourceType.PATTERN, visibility, conf);
      jar.setPattern(conf.getJarUnpackPattern().pattern());
      resources.put(MRJobConfig.JOB_JAR, jar);
    }
    MRApps.setupDistributedCache(conf, resources);
    return resources;
  }

  public static LocalResource resource(
      Path path, LocalResourceType type, LocalResourceVisibility visibility, Configuration conf)
      throws IOException {
    FileStatus file = path.getFileSystem(conf).getFileStatus(path);
    // The fragment is part of a resource's identity: with the master's, the node reuses its
    // download.
    URI uri =
        type == LocalResourceType.PATTERN
            ? URI.create(file.getPath().toUri() + "#" + MRJobConfig.JOB_JAR)
            : file.getPath().toUri();
    return LocalResource.newInstance(
        URL.fromURI(uri), type, visibility, file.getLen(), file.getModificationTime());
  }

  /**
   * An uber job's map output is served for its master's container, so that needs the secret too.
   */
  public static Map<String, ByteBuffer> masterServices(
      JobID job, Credentials credentials, Configuration conf) throws IOException {
    return Uber.isAskedFor(conf) ? shuffleServices(job, credentials) : Map.of();
  }

  private static Map<String, ByteBuffer> shuffleServices(JobID job, Credentials credentials)
      throws IOException {
    DataOutputBuffer bytes = new DataOutputBuffer();
    jobToken(job, credentials).write(bytes);
    return Map.of(Names.SHUFFLE_SERVICE, ByteBuffer.wrap(bytes.getData(), 0, bytes.getLength()));
  }

  /**
   * Of the shuffle's secret, so that it stays the same under every master. Hadoop Pipes proves
   * itself to its child process with it.
   */
  public static Token<JobTokenIdentifier> jobToken(JobID job, Credentials credentials) {
    JobTokenIdentifier identifier = new JobTokenIdentifier(new Text(job.toString()));
    return new Token<>(
        identifier.getBytes(),
        TokenCache.getShuffleSecretKey(credentials),
        identifier.getKind(),
        identifier.getJobId());
  }
}
