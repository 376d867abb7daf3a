package org.apache.hadoop.mapred;

import dev.reprise.engine.TaskContext;
import dev.reprise.proto.Counter;
import dev.reprise.proto.CounterName;
import dev.reprise.proto.MapReduceResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.ipc.ProtocolSignature;
import org.apache.hadoop.mapreduce.checkpoint.TaskCheckpointID;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * What a Hadoop task takes for its master. No call fails or waits for the real one, except the
 * request to commit. It is in Hadoop's package because the protocol names types hidden there.
 */
@NullMarked
public final class RepriseUmbilical implements TaskUmbilicalProtocol {
  private final TaskContext context;
  private final Task task;
  private final JobConf conf;
  private final boolean pingIsProgress;
  private volatile boolean committed;
  private volatile float progress;
  private volatile String status = "";

  public RepriseUmbilical(TaskContext context, Task task, JobConf conf) {
    this.context = context;
    this.task = task;
    this.conf = conf;
    this.pingIsProgress =
        conf.getBoolean("mapreduce.task.ping-for-liveliness-check.enabled", false);
  }

  public TaskContext context() {
    return context;
  }

  /** Runs the task, aborting its output if it throws, and says how it went. */
  public MapReduceResult.Builder runTask()
      throws IOException, InterruptedException, ClassNotFoundException {
    task.setUser(conf.getUser());
    try {
      long start = System.currentTimeMillis();
      task.run(conf, this);
      MapReduceResult.Builder result = MapReduceResult.newBuilder().setCommitted(committed);
      if (!task.isMapTask()) {
        result
            .setShuffleEndMillis(Math.max(0, task.taskStatus.getShuffleFinishTime() - start))
            .setSortEndMillis(Math.max(0, task.taskStatus.getSortFinishTime() - start));
      }
      return result;
    } catch (Throwable failure) {
      try {
        if (task.committer != null) {
          task.taskCleanup(this);
        }
      } catch (IOException | RuntimeException e) {
        failure.addSuppressed(e);
      }
      throw failure;
    }
  }

  @Override
  public AMFeedback statusUpdate(TaskAttemptID id, @Nullable TaskStatus update) {
    if (update != null) {
      progress = update.getProgress();
      status = Objects.requireNonNullElse(update.getStateString(), "");
      context.reportCounters(convert(task.getCounters()));
    }
    if (update != null || pingIsProgress) {
      context.reportProgress(progress, status);
    }
    AMFeedback feedback = new AMFeedback();
    feedback.setTaskFound(true);
    return feedback;
  }

  private static List<Counter> convert(Counters counters) {
    List<Counter> converted = new ArrayList<>();
    for (Counters.Group group : counters) {
      // Any client can label Hadoop's own counters.
      boolean labelled = !group.getName().startsWith("org.apache.hadoop.mapreduce.");
      for (Counters.Counter counter : group) {
        CounterName.Builder name =
            CounterName.newBuilder().setGroup(group.getName()).setName(counter.getName());
        if (labelled && !group.getDisplayName().equals(group.getName())) {
          name.setGroupLabel(group.getDisplayName());
        }
        if (labelled && !counter.getDisplayName().equals(counter.getName())) {
          name.setLabel(counter.getDisplayName());
        }
        converted.add(Counter.newBuilder().setName(name).setValue(counter.getValue()).build());
      }
    }
    return converted;
  }

  @Override
  public void commitPending(TaskAttemptID id, TaskStatus update) {
    statusUpdate(id, update);
  }

  /** Blocks instead of saying no, after which Hadoop would sleep for a second. */
  @Override
  public boolean canCommit(TaskAttemptID id) {
    try {
      context.awaitCommitGrant();
    } catch (InterruptedException e) {
      // Unchecked, because Hadoop answers an IOException by asking again.
      throw new IllegalStateException("interrupted while waiting for the right to commit", e);
    }
    committed = true;
    return true;
  }

  @Override
  public void fatalError(TaskAttemptID id, String message, boolean forbidsRetry)
      throws IOException {
    try {
      context.failNow(message, forbidsRetry);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void fsError(TaskAttemptID id, String message) throws IOException {
    fatalError(id, message, false);
  }

  @Override
  public void shuffleError(TaskAttemptID id, String message) throws IOException {
    fatalError(id, message, false);
  }

  /** The attempt ends when {@link #runTask} returns. */
  @Override
  public void done(TaskAttemptID id) {}

  @Override
  public void reportDiagnosticInfo(TaskAttemptID id, String trace) {
    LoggerFactory.getLogger(RepriseUmbilical.class).warn("{}: {}", id, trace);
  }

  /** Only for skipping bad records, which Hadoop's master never turns on either. */
  @Override
  public void reportNextRecordRange(TaskAttemptID id, SortedRanges.Range range) {}

  @Override
  public JvmTask getTask(JvmContext jvm) {
    throw unused("tasks are pushed");
  }

  @Override
  public MapTaskCompletionEventsUpdate getMapCompletionEvents(
      JobID job, int from, int limit, TaskAttemptID id) {
    throw unused("finished maps are pushed");
  }

  @Override
  public void preempted(TaskAttemptID id, TaskStatus update) {
    throw unused("no task is asked to save a checkpoint");
  }

  @Override
  public @Nullable TaskCheckpointID getCheckpointID(TaskID id) {
    return null;
  }

  @Override
  public void setCheckpointID(TaskID id, TaskCheckpointID checkpoint) {
    throw unused("no task is asked to save a checkpoint");
  }

  @Override
  public long getProtocolVersion(String protocol, long clientVersion) {
    return versionID;
  }

  @Override
  public ProtocolSignature getProtocolSignature(
      String protocol, long clientVersion, int methodsHash) throws IOException {
    return ProtocolSignature.getProtocolSignature(this, protocol, clientVersion, methodsHash);
  }

  private static UnsupportedOperationException unused(String why) {
    return new UnsupportedOperationException("Under Reprise, " + why);
  }
}
