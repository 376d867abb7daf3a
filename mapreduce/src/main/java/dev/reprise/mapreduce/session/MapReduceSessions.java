package dev.reprise.mapreduce.session;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.client.JobLedger;
import dev.reprise.engine.session.JobKind;
import dev.reprise.engine.session.SessionSetting;
import dev.reprise.engine.wire.Secrets;
import dev.reprise.mapreduce.JobConfs;
import dev.reprise.mapreduce.Names;
import dev.reprise.mapreduce.Settings;
import dev.reprise.mapreduce.plan.JobClassPath;
import dev.reprise.mapreduce.plan.TaskContainers;
import dev.reprise.mapreduce.report.FinishedJob;
import dev.reprise.mapreduce.report.HistoryServerFiles;
import dev.reprise.proto.JobFile;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.MapReduceFiles;
import dev.reprise.proto.PoolSpec;
import dev.reprise.recovery.Folder;
import dev.reprise.recovery.Rendezvous;
import dev.reprise.state.Job;
import dev.reprise.state.JobSpecs;
import dev.reprise.yarn.ContainerSpec;
import dev.reprise.yarn.Keytab;
import dev.reprise.yarn.MasterContainer;
import dev.reprise.yarn.Registration;
import dev.reprise.yarn.Sources;
import dev.reprise.yarn.YarnWorker;
import dev.reprise.yarn.session.SessionFramework;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.mapreduce.v2.util.MRApps;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authorize.AccessControlList;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;

/** A session on YARN whose workers are launched as Hadoop's tasks are, and so can run them. */
public final class MapReduceSessions implements SessionFramework {
  @Override
  public String name() {
    return Names.MAPREDUCE;
  }

  @Override
  public ContainerSpec master(Configuration settings) throws IOException {
    JobConf conf = new JobConf(settings);
    Map<String, String> environment = new HashMap<>();
    MRApps.setEnvFromInputProperty(
        environment,
        MRJobConfig.MR_AM_ADMIN_USER_ENV,
        MRJobConfig.DEFAULT_MR_AM_ADMIN_USER_ENV,
        conf);
    MRApps.setEnvFromInputProperty(environment, MRJobConfig.MR_AM_ENV, null, conf);
    environment.put("CLASSPATH", JobClassPath.frameworkOf(conf));
    String own =
        Sources.isSetByUser(conf, MRJobConfig.MR_AM_COMMAND_OPTS)
            ? conf.get(MRJobConfig.MR_AM_COMMAND_OPTS)
            : "";
    String options =
        String.join(
            " ",
            TaskContainers.options(conf, null),
            conf.get(MRJobConfig.MR_AM_ADMIN_COMMAND_OPTS, ""),
            own);
    return new ContainerSpec(
        frameworkArchive(conf),
        environment,
        options,
        new Credentials(),
        Map.of(),
        TaskContainers.acls(conf));
  }

  /** Hadoop's jars, on a cluster whose nodes do not have them. */
  private static Map<String, LocalResource> frameworkArchive(Configuration conf)
      throws IOException {
    String named = conf.getTrimmed(MRJobConfig.MAPREDUCE_APPLICATION_FRAMEWORK_PATH, "");
    if (named.isEmpty()) {
      return Map.of();
    }
    String[] pathAndLink = named.split("#", 2);
    Path archive = new Path(pathAndLink[0]);
    return Map.of(
        pathAndLink.length > 1 ? pathAndLink[1] : archive.getName(),
        TaskContainers.resource(
            archive, LocalResourceType.ARCHIVE, LocalResourceVisibility.PRIVATE, conf));
  }

  @Override
  public Configuration loadConfiguration(File settings) {
    return JobConfs.load(settings);
  }

  @Override
  public boolean isPublic(Configuration conf) {
    return Settings.isPublic(conf);
  }

  @Override
  public Support open(MasterContainer container, Registration registration) throws IOException {
    return new OnYarn(container, registration);
  }

  private static final class OnYarn implements Support, MapReduceKind.Surroundings {
    private final JobConf session;
    private final Registration registration;
    private final JobID application;
    private final Folder blobs;
    private final byte[] shuffleSecret;
    private final MapReduceKind kind;
    private @Nullable YarnClient yarn;

    OnYarn(MasterContainer container, Registration registration) throws IOException {
      this.session = (JobConf) container.conf();
      this.registration = registration;
      this.application = TypeConverter.fromYarn(container.attempt().getApplicationId());
      this.blobs = container.staging().blobs();
      this.shuffleSecret =
          Secrets.derive(Rendezvous.readSecret(container.staging().journal()), "shuffle");
      this.kind = new MapReduceKind(session, this);
    }

    @Override
    public PoolSpec defaultPool() {
      return kind.defaultPool();
    }

    @Override
    public List<JobKind> kinds() {
      return List.of(kind);
    }

    @Override
    public Duration patienceWithYarn() {
      return TaskContainers.patienceWithYarn(session);
    }

    /**
     * From an application id that is never submitted, so that no other job of the cluster has it.
     * Asking here spares a fresh client its own line to YARN.
     */
    @Override
    public synchronized String newJobId() throws IOException {
      if (UserGroupInformation.isSecurityEnabled() && !Keytab.isUsed(session)) {
        return "";
      }
      if (yarn == null) {
        yarn = YarnClient.createYarnClient();
        yarn.init(session);
        yarn.start();
      }
      try {
        return TypeConverter.fromYarn(
                yarn.createApplication().getNewApplicationResponse().getApplicationId())
            .toString();
      } catch (YarnException e) {
        throw new IOException(e);
      }
    }

    @Override
    public void admit(JobConf conf) throws RefusedException {
      String viewers = conf.get(MRJobConfig.JOB_ACL_VIEW_JOB, MRJobConfig.DEFAULT_JOB_ACL_VIEW_JOB);
      if (Settings.isPublic(session)
          && !Settings.isPublic(conf)
          && !new AccessControlList(viewers).isAllAllowed()) {
        throw new RefusedException(
            "this session shows its jobs through YARN's proxy, and so cannot honour "
                + MRJobConfig.JOB_ACL_VIEW_JOB
                + "; start one with -D"
                + MRConfig.MR_ACLS_ENABLED
                + "=true");
      }
    }

    @Override
    public void publish(Job job, JobLedger ledger, JobConf conf, File settings) throws IOException {
      new HistoryServerFiles(conf)
          .publish(
              new FinishedJob(
                  job, ledger, conf, registration.response().getQueue(), job.submitTime()),
              settings);
    }

    @Override
    public ContainerSpec container(JobSpec job, PoolSpec pool) throws IOException {
      if (pool.getName().equals(SessionSetting.DEFAULT_POOL)) {
        return shared(session, pool);
      }
      MapReduceFiles files = MapReduceFiles.parseFrom(job.getPayload());
      Path staging = new Path(files.getStaging());
      JobConf conf;
      try (InputStream in =
          staging.getFileSystem(session).open(new Path(staging, MRJobConfig.JOB_CONF_FILE))) {
        conf = JobConfs.loadAgain(in);
      }
      if (JobSpecs.isShared(pool.getName())) {
        return shared(conf, pool);
      }
      Credentials credentials = withShuffleSecret(credentialsOf(job));
      TokenCache.setJobToken(
          TaskContainers.jobToken(JobID.forName(job.getId()), credentials), credentials);
      JobClassPath classPath = JobClassPath.asPlanned(conf, files.getFreshJvmReason());
      // Private, since a node keeps an application's own files until the application ends.
      return TaskContainers.describe(
          conf,
          pool,
          classPath.environment(conf, classPath.framework()),
          TaskContainers.resources(conf, staging, LocalResourceVisibility.PRIVATE),
          application,
          credentials);
    }

    private ContainerSpec shared(JobConf conf, PoolSpec pool) throws IOException {
      return TaskContainers.describe(
          conf,
          pool,
          Map.of(
              "CLASSPATH",
              JobClassPath.frameworkOf(conf),
              Names.SESSION_SETTINGS,
              YarnWorker.SESSION_SETTINGS),
          frameworkArchive(conf),
          application,
          withShuffleSecret(new Credentials()));
    }

    private Credentials credentialsOf(JobSpec job) throws IOException {
      Credentials credentials = new Credentials();
      for (JobFile file : job.getFilesList()) {
        if (file.getName().equals(SessionFiles.CREDENTIALS)) {
          try (DataInputStream in = new DataInputStream(blobs.read(file.getBlob()))) {
            credentials.readTokenStorageStream(in);
          }
        }
      }
      return credentials;
    }

    private Credentials withShuffleSecret(Credentials credentials) {
      TokenCache.setShuffleSecretKey(shuffleSecret, credentials);
      return credentials;
    }
  }
}
