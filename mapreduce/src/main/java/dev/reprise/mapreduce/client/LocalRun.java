package dev.reprise.mapreduce.client;

import static java.util.Objects.requireNonNull;

import dev.reprise.decide.Policy;
import dev.reprise.engine.Services;
import dev.reprise.engine.client.JobReplica;
import dev.reprise.engine.local.LocalWorkers;
import dev.reprise.engine.local.StateFolder;
import dev.reprise.engine.master.Endpoint;
import dev.reprise.engine.master.Master;
import dev.reprise.engine.page.LatePage;
import dev.reprise.engine.page.MasterPage;
import dev.reprise.engine.page.PageLogs;
import dev.reprise.engine.page.PageServer;
import dev.reprise.mapreduce.Settings;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.JobState;
import dev.reprise.proto.KillJob;
import dev.reprise.proto.StartMaster;
import dev.reprise.proto.StopAttempt;
import dev.reprise.recovery.HadoopFolder;
import dev.reprise.recovery.Journal;
import dev.reprise.recovery.LocalFolder;
import dev.reprise.state.Job;
import dev.reprise.yarn.Patience;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobPriority;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.util.ShutdownHookManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.Exceptions;

/** The master of one state folder, from a program's first job until the program ends. */
public final class LocalRun {
  private static final Logger LOG = LoggerFactory.getLogger(LocalRun.class);
  private static final Duration ABORT_PATIENCE = Duration.ofSeconds(20);
  private static final Map<String, LocalRun> RUNS = new HashMap<>();

  private record LocalHandle(JobReplica replica, Master master, Path folder)
      implements Target.Handle {
    @Override
    public String stop(StopAttempt request) throws IOException {
      return master.stop(request);
    }

    @Override
    public Target.Listing listing() {
      return new Target.Listing(
          JobConf.DEFAULT_QUEUE_NAME,
          JobPriority.DEFAULT,
          folder.resolve(MRJobConfig.JOB_CONF_FILE).toString(),
          "N/A",
          "");
    }

    @Override
    public String kill(String reason) throws IOException {
      return master.kill(KillJob.newBuilder().setJob(replica.jobId()).setReason(reason).build());
    }
  }

  private final StateFolder state;
  private final boolean isTemporary;
  private final Services services = new Services();
  private final Future<Master> master;
  private final Map<String, LocalHandle> jobs = new ConcurrentHashMap<>();
  private final Map<String, LocalJobFiles> files = new ConcurrentHashMap<>();
  private final String idPrefix = Long.toString(System.currentTimeMillis());
  private final AtomicInteger lastId = new AtomicInteger();
  private volatile boolean isStopping;

  private LocalRun(StateFolder state, boolean isTemporary, boolean resumes, Configuration conf)
      throws IOException {
    if (state.blobs().exists("")) {
      throw new IOException(
          state.root()
              + " is no MapReduce run's; its jobs go on when the program or command that made it is given it again");
    }
    this.state = state;
    this.isTemporary = isTemporary;
    Policy policy = Patience.policy(conf);
    LocalWorkers workers =
        new LocalWorkers(
            state,
            Settings.localWorkers(conf),
            (demand, home) -> files(demand.job().getId()).prepareWorker(demand.pool(), home));
    services.add(state.claim());
    try {
      sweep(resumes);
    } catch (IOException e) {
      services.close();
      throw e;
    }

    Master.Site site =
        new Master.Site(
            state.journal(),
            state.store(),
            Endpoint.loopback(),
            StartMaster.newBuilder().setPlace("process " + ProcessHandle.current().pid()).build(),
            folder -> HadoopFolder.at(new org.apache.hadoop.fs.Path(folder), conf));
    // Starts while Hadoop stages the job's files.
    master = Services.inBackground("start", () -> serve(Master.start(site, policy, workers)));
    // Before Hadoop closes its file systems, which a history may need.
    ShutdownHookManager.get()
        .addShutdownHook(this::stop, FileSystem.SHUTDOWN_HOOK_PRIORITY + 10, 1, TimeUnit.MINUTES);
  }

  private Master serve(Master started) {
    services.add(started);
    services.add(
        new LatePage(
            () -> {
              PageServer server =
                  PageServer.onLoopback(MasterPage.of(started, PageLogs.inFolder(state.logs())), 0);
              if (!isStopping) {
                LOG.info("This run is shown at {}", server.url());
              }
              return server;
            }));
    return started;
  }

  /** The run in the state folder that the settings name, or in a temporary one. */
  static synchronized LocalRun of(Configuration conf) throws IOException {
    String named = conf.getTrimmed(Settings.STATE_DIR, "");
    String key = named.isEmpty() ? "" : stateFolder(named).root().toString();
    LocalRun run = RUNS.get(key);
    if (run == null) {
      Settings.localWorkers(conf);
      StateFolder state =
          named.isEmpty()
              ? new StateFolder(Files.createTempDirectory("reprise-"))
              : stateFolder(named);
      run = new LocalRun(state, named.isEmpty(), false, conf);
      RUNS.put(key, run);
    }
    return run;
  }

  private static StateFolder stateFolder(String named) throws IOException {
    URI location = new org.apache.hadoop.fs.Path(named).toUri();
    if (location.getScheme() != null && !location.getScheme().equals("file")) {
      throw new IOException(Settings.STATE_DIR + " is '" + named + "', but must be a local folder");
    }
    return new StateFolder(Path.of(location.getPath()));
  }

  /** Takes over a crashed run, and returns its unfinished jobs, which are then running again. */
  public static List<JobReplica> resume(StateFolder state) throws IOException {
    LocalRun run = new LocalRun(state, false, true, LocalJobFiles.anyConfiguration(state));
    return Services.await(run.master).recoveredJobs().stream().map(run::follow).toList();
  }

  static synchronized Target.@Nullable Handle find(String job) {
    return RUNS.values().stream()
        .map(run -> run.jobs.get(job))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  StateFolder state() {
    return state;
  }

  JobID newJobId() {
    return new JobID(idPrefix, lastId.incrementAndGet());
  }

  void submit(JobID id, JobConf conf, Credentials credentials) throws IOException {
    JobSpec spec = files(id.toString()).plan(id, conf, credentials);
    Services.await(master).submit(spec);
    if (jobs.isEmpty()) {
      LOG.info("If this process dies, finish its jobs with: reprise resume {}", state.root());
    }
    follow(spec.getId());
  }

  /** Removes the files of jobs that ended or were never accepted. Only a resume may find others. */
  private void sweep(boolean resumes) throws IOException {
    List<String> unfinished =
        Journal.peek(state.journal()).activeJobs().stream().map(Job::id).toList();
    if (!resumes && !unfinished.isEmpty()) {
      throw new IOException(
          state.root()
              + " holds the unfinished "
              + unfinished.get(0)
              + "; finish it with `reprise resume`, or name another "
              + Settings.STATE_DIR);
    }
    LocalFolder folder = new LocalFolder(state.jobs());
    folder.make();
    for (String job : folder.list()) {
      if (!unfinished.contains(job)) {
        files(job).delete();
      }
    }
  }

  /** The thread is no daemon, so a program that returns from main still waits for its jobs. */
  private JobReplica follow(String job) {
    JobReplica replica = new JobReplica(job, LOG::info);
    try {
      Master running = Services.await(master);
      jobs.put(job, new LocalHandle(replica, running, state.jobs().resolve(job)));
      Thread thread = new Thread(() -> feed(replica, running), "reprise-follow-" + job);
      thread.setDaemon(false);
      thread.start();
    } catch (IOException e) {
      replica.lose(e);
    }
    return replica;
  }

  private void feed(JobReplica replica, Master running) {
    try {
      for (Event event : running.events(replica.jobId(), 0).toIterable()) {
        if (event.hasJobArchived()) {
          files(replica.jobId())
              .notifyEnd(replica.read(view -> requireNonNull(view.job()).state()));
          files(replica.jobId()).delete();
          files.remove(replica.jobId());
        }
        replica.accept(event);
      }
      replica.lose(new IOException("the master has stopped"));
    } catch (RuntimeException e) {
      replica.lose(
          new IOException(
              Exceptions.unwrap(e).getMessage()
                  + "; once that is mended, finish the job with: reprise resume "
                  + state.root(),
              e));
    }
  }

  private LocalJobFiles files(String job) {
    return files.computeIfAbsent(job, id -> new LocalJobFiles(state.jobs().resolve(id)));
  }

  /** A program that is interrupted or calls exit takes its jobs and workers with it. */
  private void stop() {
    isStopping = true;
    boolean disposable = isTemporary;
    try {
      Services.await(master);
      for (LocalHandle job : jobs.values()) {
        if (!job.replica().hasEnded()) {
          job.kill("the program that submitted it has ended");
        }
      }
      for (LocalHandle job : jobs.values()) {
        var unused = job.replica().awaitEnd(ABORT_PATIENCE);
        disposable &=
            job.replica()
                .read(
                    view -> view.state() == JobState.SUCCEEDED || view.state() == JobState.KILLED);
      }
    } catch (IOException | InterruptedException e) {
      LOG.debug("The master did not stop in good order", e);
      disposable &= jobs.isEmpty();
    }
    services.close();
    if (disposable) {
      new LocalFolder(state.root()).deleteAllOrWarn();
    } else if (jobs.values().stream()
        .anyMatch(job -> job.replica().read(view -> view.state() == JobState.FAILED))) {
      LOG.info("The workers' logs are in {}", state.logs());
    }
  }
}
