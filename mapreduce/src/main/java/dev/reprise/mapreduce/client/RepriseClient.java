package dev.reprise.mapreduce.client;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.client.JobReplica;
import dev.reprise.mapreduce.Names;
import dev.reprise.mapreduce.Settings;
import dev.reprise.mapreduce.report.Reports;
import dev.reprise.yarn.session.SessionTargets;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCompletionEvent;
import org.apache.hadoop.mapreduce.TaskReport;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.counters.Limits;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.security.Credentials;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers Hadoop's questions about a job from its replica, and leaves the rest to Hadoop's client.
 */
final class RepriseClient extends StockAnswers implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(RepriseClient.class);

  /** Hadoop's loops sleep this long between two questions; the waiting is done in the answer. */
  private static final String POLL_MILLIS = "5";

  private static final Duration PROGRESS_INTERVAL = Duration.ofMillis(250);
  private static final Set<String> WAIT_LOOPS = Set.of("waitForCompletion", "monitorAndPrintJob");

  private final Configuration conf;
  private @Nullable Target target;

  private RepriseClient(Configuration conf) {
    this.conf = conf;
  }

  static ClientProtocol create(Configuration conf) {
    Settings.setUnlessChanged(conf, Job.PROGRESS_MONITOR_POLL_INTERVAL_KEY, 1_000, POLL_MILLIS);
    Settings.setUnlessChanged(conf, Job.COMPLETION_POLL_INTERVAL_KEY, 5_000, POLL_MILLIS);
    // The first to set the limits wins, and a job's counters must fit them when they are read.
    Limits.init(conf);
    return new RepriseClient(conf);
  }

  /** Chosen late, because Hadoop hides the errors of a provider behind one of its own. */
  private synchronized Target target() throws IOException {
    if (target == null) {
      String name = conf.getTrimmed(Settings.TARGET, "yarn");
      target =
          switch (name.toLowerCase(Locale.ROOT)) {
            case "yarn" -> new YarnTarget(conf);
            case "local" -> new LocalTarget(conf);
            default -> {
              if (!SessionTargets.isSession(name)) {
                throw new RefusedException(
                    Settings.TARGET
                        + " is '"
                        + name
                        + "', but must be yarn or local, a session's application id, or a master's URL");
              }
              yield new SessionTarget(conf, name);
            }
          };
    }
    return target;
  }

  @Override
  ClientProtocol stock() throws IOException {
    return target().stock();
  }

  private interface Question<T> {
    T ask() throws IOException, InterruptedException;
  }

  private <T> T answer(JobID id, Function<Reports, T> ours, Question<T> otherwise)
      throws IOException, InterruptedException {
    Target.Handle job = target().find(id);
    if (job == null) {
      return otherwise.ask();
    }
    job.replica().checkNotLost();
    return job.replica().read(view -> ours.apply(new Reports(view)));
  }

  @Override
  public String getSystemDir() throws IOException, InterruptedException {
    return target().systemDir();
  }

  @Override
  public String getStagingAreaDir() throws IOException, InterruptedException {
    Settings.check(conf);
    return target().stagingArea();
  }

  @Override
  public JobID getNewJobID() throws IOException, InterruptedException {
    return target().newJobId();
  }

  @Override
  public JobStatus submitJob(JobID id, String staging, Credentials credentials)
      throws IOException, InterruptedException {
    target().submit(id, staging, credentials);
    return status(id);
  }

  @Override
  public JobStatus getJobStatus(JobID id) throws IOException, InterruptedException {
    Target.Handle job = target().find(id);
    if (job != null && isCalledByWaitLoop() && job.replica().awaitEnd(PROGRESS_INTERVAL)) {
      JobReplica.View end = job.replica().read(view -> view);
      LastWords.note(id.toString(), end.state(), end.reason());
    }
    return status(id);
  }

  private JobStatus status(JobID id) throws IOException, InterruptedException {
    Target.Handle job = target().find(id);
    if (job == null) {
      return stock().getJobStatus(id);
    }
    Target.Listing listing = job.listing();
    return answer(
        id, reports -> new Status(id, reports, listing, conf), () -> stock().getJobStatus(id));
  }

  /**
   * Only Hadoop's own loops are kept waiting; a program that asks for itself is answered at once.
   */
  private static boolean isCalledByWaitLoop() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .limit(32)
                    .anyMatch(
                        frame ->
                            frame.getClassName().equals(Job.class.getName())
                                && WAIT_LOOPS.contains(frame.getMethodName())));
  }

  @Override
  public Counters getJobCounters(JobID id) throws IOException, InterruptedException {
    return answer(id, Reports::counters, () -> stock().getJobCounters(id));
  }

  @Override
  public TaskReport[] getTaskReports(JobID id, TaskType type)
      throws IOException, InterruptedException {
    return answer(id, reports -> reports.tasks(type), () -> stock().getTaskReports(id, type));
  }

  @Override
  public TaskCompletionEvent[] getTaskCompletionEvents(JobID id, int from, int limit)
      throws IOException, InterruptedException {
    return answer(
        id,
        reports -> reports.completions(from, limit),
        () -> stock().getTaskCompletionEvents(id, from, limit));
  }

  @Override
  public String[] getTaskDiagnostics(TaskAttemptID attempt)
      throws IOException, InterruptedException {
    return answer(
        attempt.getJobID(),
        reports -> reports.diagnostics(attempt),
        () -> stock().getTaskDiagnostics(attempt));
  }

  @Override
  public void killJob(JobID id) throws IOException, InterruptedException {
    Target.Handle job = target().find(id);
    if (job == null) {
      stock().killJob(id);
      return;
    }
    String refusal = job.kill(Names.byCurrentUser("killed"));
    if (!refusal.isEmpty()) {
      LOG.info("{} was not killed: {}", id, refusal);
    }
    var unused = job.replica().awaitEnd(hardKillTimeout(conf));
  }

  static Duration hardKillTimeout(Configuration conf) {
    return Duration.ofMillis(
        conf.getLong(
            MRJobConfig.MR_AM_HARD_KILL_TIMEOUT_MS,
            MRJobConfig.DEFAULT_MR_AM_HARD_KILL_TIMEOUT_MS));
  }

  @Override
  public boolean killTask(TaskAttemptID attempt, boolean fail)
      throws IOException, InterruptedException {
    Target.Handle job = target().find(attempt.getJobID());
    if (job == null) {
      return stock().killTask(attempt, fail);
    }
    String refusal = job.stop(Names.stopOf(attempt, fail));
    if (!refusal.isEmpty()) {
      LOG.info("{} was not stopped: {}", attempt, refusal);
    }
    return refusal.isEmpty();
  }

  @Override
  public synchronized void close() throws IOException {
    if (target != null) {
      target.close();
    }
  }

  @Override
  public void setJobPriority(JobID id, String priority) throws IOException, InterruptedException {
    target().setPriority(id, priority);
  }

  @Override
  public JobStatus[] getAllJobs() throws IOException, InterruptedException {
    return target().allJobs();
  }
}
