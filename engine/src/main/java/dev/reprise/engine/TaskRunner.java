package dev.reprise.engine;

import com.google.protobuf.ByteString;

/** Runs the attempts of the stages that name it. Workers find runners by {@link ServiceLoader}. */
public interface TaskRunner {
  String name();

  /**
   * Loads what attempts will need, while the worker dials its master. A failure ends the worker.
   */
  default void prepare() throws Exception {}

  /**
   * Runs one attempt. One that throws must first undo what it can; for one that is stopped from
   * outside, a stage can ask for a clean-up attempt.
   *
   * @return the result, which consumers receive; at most {@link TaskContext#MAX_RESULT_BYTES}
   * @throws NoRetryException to fail the task and not only the attempt
   */
  ByteString run(TaskContext context) throws Exception;
}
