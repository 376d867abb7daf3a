package dev.reprise.api;

import org.jspecify.annotations.Nullable;

/**
 * The code of a stage. Each attempt gets a new instance, made by the constructor without arguments,
 * perhaps in another process. A task may run more than once, so what it does outside must be safe
 * to repeat, or follow {@link TaskScope#awaitCommit}.
 */
public interface Task {
  /**
   * Runs one attempt. An exception fails it, and the task is tried again unless that is a {@link
   * dev.reprise.engine.NoRetryException}.
   *
   * @return the result, of at most 64 KB, which is stored and handed to later stages; or null
   */
  byte @Nullable [] run(TaskScope scope) throws Exception;
}
