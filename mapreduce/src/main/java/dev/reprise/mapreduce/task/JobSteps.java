package dev.reprise.mapreduce.task;

import dev.reprise.engine.NoRetryException;
import dev.reprise.engine.TaskContext;
import dev.reprise.engine.worker.WorkerProcess;
import dev.reprise.mapreduce.Names;
import dev.reprise.mapreduce.Settings;
import dev.reprise.proto.Input;
import dev.reprise.proto.JobState;
import dev.reprise.proto.MapReduceResult;
import java.io.IOException;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The job's setup, commit and abort. Each takes a grant, so that one which was given up for lost
 * cannot act long after. One that throws is not tried again, as under Hadoop's master.
 */
final class JobSteps {
  private static final String END_MARKER = "COMMIT_SUCCESS";

  private final TaskContext context;
  private final JobConf conf;
  private final Committer committer;

  JobSteps(TaskContext context, JobConf conf) throws NoRetryException {
    this.context = context;
    this.conf = conf;
    this.committer = Committer.of(conf, context.launch().getAttempt().getJob());
  }

  void run() throws NoRetryException, InterruptedException {
    try {
      switch (context.launch().getAttempt().getStage()) {
        case Names.SETUP -> {
          context.awaitCommitGrant();
          if (context.launch().getFollowsGrant() && !Settings.recovers(conf)) {
            // The job begins again, and must not commit what its earlier run left.
            committer.hadoop().abortJob(committer.job(), JobStatus.State.FAILED);
          }
          committer.hadoop().setupJob(committer.job());
        }
        case Names.ABORT -> {
          context.awaitCommitGrant();
          boolean killed = context.launch().getVerdict() == JobState.KILLED;
          committer
              .hadoop()
              .abortJob(committer.job(), killed ? JobStatus.State.KILLED : JobStatus.State.FAILED);
        }
        default -> commit();
      }
    } catch (IOException | RuntimeException e) {
      throw new NoRetryException(WorkerProcess.stackTrace(e));
    }
  }

  private void commit() throws IOException, InterruptedException, NoRetryException {
    Path marker = new Path(conf.get(MRJobConfig.MAPREDUCE_JOB_DIR), END_MARKER);
    Path output = committer.outputUnderAlgorithmOne();
    boolean isFirst = !context.launch().getFollowsGrant();
    if (isFirst && output != null) {
      checkTaskOutputs(output);
    }
    context.awaitCommitGrant();
    if (!isFirst) {
      if (marker.getFileSystem(conf).exists(marker)) {
        return;
      }
      prepareToFinish(output);
    }
    committer.hadoop().commitJob(committer.job());
    try {
      // Only now, since the committer may have closed the cached one.
      FileSystem staging = marker.getFileSystem(conf);
      staging
          .createNonRecursive(
              marker,
              true,
              4096,
              staging.getDefaultReplication(marker),
              staging.getDefaultBlockSize(marker),
              null)
          .close();
    } catch (IOException e) {
      // The output is committed, and the marker matters only if this worker dies in the next
      // moment.
      LoggerFactory.getLogger(JobSteps.class).warn("Could not write {}", marker, e);
    }
  }

  /**
   * A worker died during the commit. Under algorithm 1, what it had not yet moved is still there.
   */
  private void prepareToFinish(@Nullable Path output) throws IOException, NoRetryException {
    if (output == null) {
      if (!committer.isRepeatable()) {
        throw new NoRetryException(
            "its worker died during the commit, and "
                + committer.hadoop().getClass().getName()
                + " cannot safely commit twice; the output may be incomplete");
      }
      return;
    }
    FileSystem fs = output.getFileSystem(conf);
    if (!fs.exists(output)) {
      throw new NoRetryException("the output folder " + output + " has been deleted");
    }
    // If it is gone, all was moved; an empty one lets the commit go on to write _SUCCESS.
    fs.mkdirs(FileOutputCommitter.getJobAttemptPath(committer.job(), output));
  }

  /** A holder of a grant that woke from a long freeze can have deleted its successor's output. */
  private void checkTaskOutputs(Path output)
      throws IOException, InterruptedException, NoRetryException {
    Set<String> missing = new TreeSet<>();
    for (Input input : context.awaitAllInputs()) {
      if (MapReduceResult.parseFrom(input.getResult()).getCommitted()) {
        missing.add(Names.toHadoop(input.getProducer()).getTaskID().toString());
      }
    }

    Path committed = FileOutputCommitter.getJobAttemptPath(committer.job(), output);
    FileSystem fs = committed.getFileSystem(conf);
    if (!missing.isEmpty() && fs.exists(committed)) {
      Stream.of(fs.listStatus(committed)).forEach(task -> missing.remove(task.getPath().getName()));
    }
    if (!missing.isEmpty()) {
      throw new NoRetryException(
          "the output that "
              + missing.iterator().next()
              + (missing.size() > 1 ? " and " + (missing.size() - 1) + " more" : "")
              + " committed is missing from "
              + committed);
    }
  }
}
