package dev.reprise.engine;

import com.google.protobuf.ByteString;
import dev.reprise.proto.AttemptId;
import java.io.IOException;

/**
 * Runs the attempts of the stages that name it. Workers find runners by {@link
 * java.util.ServiceLoader}.
 */
public interface TaskRunner {
  String name();

  /**
   * Loads what attempts will need, while the worker dials its master. A failure ends the worker.
   */
  default void prepare() throws Exception {}

  /**
   * Whether its attempts may follow each other on one thread. Short ones then cost far less, and
   * are interrupted and given a moment before their process is ended.
   */
  default boolean sharesThread() {
    return false;
  }

  /**
   * An attempt's logs are named {@code stdout_}, {@code stderr_} or {@code syslog_}, and then this.
   */
  default String logName(AttemptId id) {
    return String.join(
        "_",
        id.getJob(),
        id.getStage().replaceAll("[^\\w.-]", "-"),
        id.getTask() + "",
        id.getNumber() + (id.getCleanup() ? "_cleanup" : ""));
  }

  /**
   * Removes what an ended job has left on this node outside its {@link JobFolder}. Called for the
   * jobs that have used that folder, on another thread than attempts, and perhaps by several
   * workers.
   */
  default void removeNodeData(String job) throws IOException {}

  /**
   * Runs one attempt. One that throws must first undo what it can; for one that is stopped from
   * outside, a stage can ask for a clean-up attempt.
   *
   * @return the result, which consumers receive; at most {@link TaskContext#MAX_RESULT_BYTES}
   * @throws NoRetryException to fail the task and not only the attempt
   */
  ByteString run(TaskContext context) throws Exception;
}
