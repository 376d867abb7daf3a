package dev.reprise.mapreduce.client;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.client.JobReplica;
import dev.reprise.engine.client.SessionClient;
import dev.reprise.mapreduce.Names;
import dev.reprise.mapreduce.session.Priorities;
import dev.reprise.mapreduce.session.StagedFiles;
import dev.reprise.proto.KillJob;
import dev.reprise.proto.StopAttempt;
import dev.reprise.yarn.session.SessionTargets;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs jobs in a session, on YARN or standalone. */
final class SessionTarget implements Target {
  private static final Logger LOG = LoggerFactory.getLogger(SessionTarget.class);

  /**
   * Hadoop makes a client for each job; these remember where each user's session was last found.
   */
  private static final Map<List<Object>, SessionClient> CLIENTS = new ConcurrentHashMap<>();

  private record Watched(JobReplica replica, SessionClient session, String jobFile, String queue)
      implements Handle {
    @Override
    public String kill(String reason) throws IOException {
      return session.kill(KillJob.newBuilder().setJob(replica.jobId()).setReason(reason).build());
    }

    @Override
    public String stop(StopAttempt request) throws IOException {
      return session.stop(request);
    }

    @Override
    public Target.Listing listing() {
      return new Target.Listing(
          queue,
          Priorities.toHadoop(
              replica.read(view -> view.job() == null ? 0 : view.job().spec().getPriority())),
          jobFile,
          "N/A",
          "");
    }
  }

  private final Configuration conf;
  private final String name;
  private final SessionClient session;
  private final Map<JobID, Watched> jobs = new HashMap<>();
  private @Nullable Target cluster;

  SessionTarget(Configuration conf, String name) throws IOException {
    this.conf = conf;
    this.name = name;
    // Each jar is a blob of its own, which the next job may have too.
    conf.setBoolean(Job.USE_WILDCARD_FOR_LIBJARS, false);
    List<Object> key = List.of(name, UserGroupInformation.getCurrentUser().getUserName());
    SessionClient known = CLIENTS.get(key);
    session = known != null ? known : new SessionClient(SessionTargets.accessTo(name, () -> conf));
    CLIENTS.put(key, session);
  }

  private synchronized Target cluster() {
    if (cluster == null) {
      cluster = SessionTargets.isOnYarn(name) ? new YarnTarget(conf) : new LocalTarget(conf);
    }
    return cluster;
  }

  @Override
  public ClientProtocol stock() throws IOException {
    return cluster().stock();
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
    String id = session.newJobId(Names.MAPREDUCE);
    return id.isEmpty() ? cluster().newJobId() : JobID.forName(id);
  }

  @Override
  public void submit(JobID id, String folder, Credentials credentials) throws IOException {
    Path staging = new Path(folder);
    StagedFiles files =
        new StagedFiles(
            id,
            conf instanceof JobConf job ? job : new JobConf(conf),
            staging,
            credentials,
            SessionTargets.isOnYarn(name));
    session.submit(files.draft(), files.blobs());
    if (files.isOnThisMachine()) {
      staging.getFileSystem(conf).delete(staging, true);
    }
    watch(id, LOG::info);
  }

  @Override
  public synchronized @Nullable Handle find(JobID id) throws IOException, InterruptedException {
    Watched job = jobs.get(id);
    if (job == null) {
      job = watch(id, line -> {});
      job.replica().awaitCurrent();
      if (job.replica().read(view -> view.job() == null)) {
        jobs.remove(id);
        // A job that the session has forgotten may have left its history on the cluster.
        Handle earlier = SessionTargets.isOnYarn(name) ? cluster().find(id) : null;
        if (earlier == null) {
          tellWhyUnknown(job.replica());
        }
        return earlier;
      }
    }
    return job;
  }

  /** Hadoop's client expects null for an unknown job, and would hide that the session is gone. */
  private static void tellWhyUnknown(JobReplica replica) {
    try {
      replica.checkNotLost();
    } catch (IOException e) {
      LOG.warn(e.getMessage());
    }
  }

  private synchronized Watched watch(JobID id, Consumer<String> listener) throws IOException {
    JobReplica replica = new JobReplica(id.toString(), listener);
    session.watch(
        replica,
        failure ->
            replica.lose(
                new IOException(
                    "cannot follow " + id + " any further: " + failure.getMessage(), failure)));
    Watched job =
        new Watched(
            replica,
            session,
            new Path(StagingArea.of(conf), id + "/" + MRJobConfig.JOB_CONF_FILE).toString(),
            name);
    jobs.put(id, job);
    return job;
  }

  @Override
  public JobStatus[] allJobs() throws IOException {
    String user = UserGroupInformation.getCurrentUser().getShortUserName();
    return session.jobs().getJobsList().stream()
        .filter(job -> job.getId().matches(JobID.JOBID_REGEX))
        .map(job -> new Status(job, user, name))
        .toArray(JobStatus[]::new);
  }

  @Override
  public void setPriority(JobID id, String priority) throws IOException {
    throw new RefusedException("a job in a session keeps the priority that it was submitted with");
  }

  @Override
  public synchronized void close() throws IOException {
    jobs.values()
        .forEach(
            job ->
                job.replica().lose(new IOException("the client of " + name + " has been closed")));
    if (cluster != null) {
      cluster.close();
    }
  }
}
