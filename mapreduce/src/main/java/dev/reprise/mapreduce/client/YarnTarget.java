package dev.reprise.mapreduce.client;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.client.JobReplica;
import dev.reprise.mapreduce.Names;
import dev.reprise.mapreduce.Settings;
import dev.reprise.mapreduce.plan.JobClassPath;
import dev.reprise.mapreduce.plan.MapReduceOnYarn;
import dev.reprise.mapreduce.plan.TaskContainers;
import dev.reprise.proto.StopAttempt;
import dev.reprise.recovery.Excerpt;
import dev.reprise.recovery.Folder;
import dev.reprise.recovery.HadoopFolder;
import dev.reprise.yarn.ApplicationWatcher;
import dev.reprise.yarn.Reachability;
import dev.reprise.yarn.Sources;
import dev.reprise.yarn.Staging;
import dev.reprise.yarn.Submission;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RepriseHistoryToken;
import org.apache.hadoop.mapred.ResourceMgrDelegate;
import org.apache.hadoop.mapred.YARNRunner;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs each job as an application of its own. Hadoop describes it; Reprise becomes its master. */
final class YarnTarget implements Target {
  private static final Logger LOG = LoggerFactory.getLogger(YarnTarget.class);

  /** Hadoop's 10 s are often too few for a restart, and only a master can abort the output. */
  private static final Duration KILL_PATIENCE = Duration.ofMinutes(1);

  private record Watched(
      JobReplica replica, ApplicationWatcher watcher, Duration killPatience, YarnListing cluster)
      implements Handle {
    @Override
    public String kill(String reason) throws IOException, InterruptedException {
      return watcher.kill(reason, killPatience);
    }

    @Override
    public String stop(StopAttempt request) throws IOException {
      return watcher.stop(request);
    }

    @Override
    public Target.Listing listing() throws IOException {
      return cluster.get();
    }

    @Override
    public void listingChanged() {
      cluster.forget();
    }
  }

  private final JobConf conf;
  private final ResourceMgrDelegate yarn;
  private final Map<JobID, Watched> jobs = new HashMap<>();
  private @Nullable YARNRunner stock;
  private volatile @Nullable SubmissionWarmUp warmUp;

  YarnTarget(Configuration conf) {
    this.conf = conf instanceof JobConf job ? job : new JobConf(conf);
    YarnConfiguration forYarn = new YarnConfiguration(conf);
    Settings.setUnlessSetByUser(
        forYarn, YarnConfiguration.YARN_CLIENT_APPLICATION_CLIENT_PROTOCOL_POLL_INTERVAL_MS, "20");
    this.yarn = new ResourceMgrDelegate(forYarn);
  }

  @Override
  public synchronized YARNRunner stock() {
    if (stock == null) {
      stock = new YARNRunner(conf, yarn);
    }
    return stock;
  }

  @Override
  public String systemDir() throws IOException {
    return StagingArea.of(conf).toString();
  }

  @Override
  public String stagingArea() throws IOException {
    return StagingArea.prepare(conf);
  }

  @Override
  public JobID newJobId() throws IOException, InterruptedException {
    Reachability.check(conf);
    JobID id = yarn.getNewJobID();
    warmUp = new SubmissionWarmUp();
    return id;
  }

  @Override
  public void submit(JobID id, String folder, Credentials credentials)
      throws IOException, InterruptedException {
    SubmissionWarmUp started = warmUp;
    if (started != null) {
      started.await();
    }
    RepriseHistoryToken.addIfNeeded(stock(), credentials);
    Staging staging = stagingOf(id);
    ApplicationSubmissionContext context =
        stock().createApplicationSubmissionContext(conf, folder, credentials);
    if (!Sources.isSetByUser(conf, MRJobConfig.MR_AM_MAX_ATTEMPTS)) {
      context.setMaxAppAttempts(Submission.MASTER_ATTEMPTS);
    }
    // The master runs none of the job's code.
    Map<String, String> environment = new HashMap<>(context.getAMContainerSpec().getEnvironment());
    environment.put("CLASSPATH", JobClassPath.frameworkOf(conf) + ":.");
    context.getAMContainerSpec().setEnvironment(environment);
    // It reads the splits where they are staged, and each download would hold its start up.
    Map<String, LocalResource> files =
        new HashMap<>(context.getAMContainerSpec().getLocalResources());
    files.keySet().removeIf(name -> name.startsWith(MRJobConfig.JOB_SUBMIT_DIR + "/"));
    context.getAMContainerSpec().setLocalResources(files);
    context
        .getAMContainerSpec()
        .setServiceData(TaskContainers.masterServices(id, credentials, conf));
    String options =
        String.join(
            " ",
            TaskContainers.options(conf, null),
            conf.get(
                MRJobConfig.MR_AM_ADMIN_COMMAND_OPTS, MRJobConfig.DEFAULT_MR_AM_ADMIN_COMMAND_OPTS),
            conf.get(MRJobConfig.MR_AM_COMMAND_OPTS, MRJobConfig.DEFAULT_MR_AM_COMMAND_OPTS));
    Submission.prepare(context, Names.MAPREDUCE, staging, options);

    try {
      yarn.submitApplication(context);
    } catch (YarnException e) {
      throw new RefusedException(
          "YARN refused the job: " + String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
    }
    watch(id, staging, LOG::info);
  }

  /** A job that another client submitted is known by its journal or its history. */
  @Override
  public synchronized @Nullable Handle find(JobID id) throws IOException, InterruptedException {
    Watched job = jobs.get(id);
    if (job == null) {
      Staging staging = stagingOf(id);
      if (staging.journal().exists("") || histories().exists(Excerpt.fileName(id.toString()))) {
        // In silence: a tool such as Pig asks again and again, each time through a new client.
        job = watch(id, staging, line -> {});
        job.replica().awaitCurrent();
      }
    }
    return job;
  }

  private synchronized Watched watch(JobID id, Staging staging, Consumer<String> listener)
      throws IOException {
    JobReplica replica = new JobReplica(id.toString(), listener);
    ApplicationWatcher watcher =
        ApplicationWatcher.start(
            yarn,
            TypeConverter.toYarn(id).getAppId(),
            staging,
            Settings.keepsStaging(conf),
            histories(),
            replica);
    Duration killPatience =
        Sources.isSetByUser(conf, MRJobConfig.MR_AM_HARD_KILL_TIMEOUT_MS)
            ? RepriseClient.hardKillTimeout(conf)
            : KILL_PATIENCE;
    Watched job =
        new Watched(replica, watcher, killPatience, new YarnListing(id, yarn, replica, conf));
    jobs.put(id, job);
    return job;
  }

  private Staging stagingOf(JobID id) throws IOException {
    Path path = new Path(StagingArea.of(conf), id.toString());
    return new Staging(path.getFileSystem(conf).makeQualified(path), conf);
  }

  private Folder histories() throws IOException {
    return HadoopFolder.at(MapReduceOnYarn.historyFolder(conf), conf);
  }

  @Override
  public synchronized void close() throws IOException {
    for (Watched job : jobs.values()) {
      job.watcher().close();
    }
    if (stock != null) {
      stock.close();
    }
    yarn.close();
  }
}
