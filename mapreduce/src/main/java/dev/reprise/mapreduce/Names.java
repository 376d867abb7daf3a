package dev.reprise.mapreduce;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.StopAttempt;
import java.io.IOException;
import org.apache.hadoop.mapred.JobID;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapred.TaskID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.security.UserGroupInformation;

/** What the engine calls the parts of a MapReduce job, and what Hadoop does. */
public final class Names {
  /** Of the runner, and of the framework on YARN. */
  public static final String MAPREDUCE = "mapreduce";

  public static final String SETUP = "setup";
  public static final String MAP = "map";
  public static final String REDUCE = "reduce";
  public static final String COMMIT = "commit";
  public static final String ABORT = "abort";

  public static final String SHUFFLE_SERVICE = "mapreduce_shuffle";

  /** Holds the job's class path in a worker that loads the job's classes anew for each attempt. */
  public static final String ATTEMPT_CLASS_PATH = "REPRISE_ATTEMPT_CLASSPATH";

  /** Names the session's settings in a worker that takes the jobs of a session in turn. */
  public static final String SESSION_SETTINGS = "REPRISE_SESSION_SETTINGS";

  private Names() {}

  public static boolean isMapOrReduce(String stage) {
    return stage.equals(MAP) || stage.equals(REDUCE);
  }

  public static String stageOf(TaskType type) {
    return type == TaskType.REDUCE ? REDUCE : MAP;
  }

  public static TaskID toHadoop(String job, String stage, int task) {
    return new TaskID(
        JobID.forName(job), stage.equals(REDUCE) ? TaskType.REDUCE : TaskType.MAP, task);
  }

  public static AttemptId fromHadoop(org.apache.hadoop.mapreduce.TaskAttemptID id) {
    return AttemptId.newBuilder()
        .setJob(id.getJobID().toString())
        .setStage(stageOf(id.getTaskType()))
        .setTask(id.getTaskID().getId())
        .setNumber(id.getId())
        .build();
  }

  public static StopAttempt stopOf(org.apache.hadoop.mapreduce.TaskAttemptID id, boolean fails)
      throws IOException {
    return StopAttempt.newBuilder()
        .setAttempt(fromHadoop(id))
        .setFails(fails)
        .setReason(byCurrentUser(fails ? "failed" : "killed"))
        .build();
  }

  public static String byCurrentUser(String deed) throws IOException {
    return deed + " by " + UserGroupInformation.getCurrentUser().getShortUserName();
  }

  public static PoolSpec poolOf(JobSpec job, String stage) {
    String name =
        job.getStagesList().stream()
            .filter(spec -> spec.getName().equals(stage))
            .findFirst()
            .orElseThrow()
            .getPool();
    return job.getPoolsList().stream()
        .filter(pool -> pool.getName().equals(name))
        .findFirst()
        .orElseThrow();
  }

  public static TaskAttemptID toHadoop(AttemptId id) {
    return new TaskAttemptID(toHadoop(id.getJob(), id.getStage(), id.getTask()), id.getNumber());
  }
}
