package dev.reprise.api;

import com.google.protobuf.ByteString;
import dev.reprise.engine.TaskContext;
import dev.reprise.engine.TaskRunner;
import dev.reprise.engine.embedded.Scope;
import org.jspecify.annotations.Nullable;

/**
 * A {@link TaskRunner} in plain types. A session's workers have protobuf under another name, so
 * only such a runner can be sent to them. Name the subclass in {@code
 * META-INF/services/dev.reprise.engine.TaskRunner}, and use it with {@link Stage#ofRunner}.
 */
public abstract class Runner implements TaskRunner {
  /**
   * Runs one attempt. An exception fails it and, unless it is a {@link
   * dev.reprise.engine.TaskFailure}, replaces the worker.
   *
   * @param payload the stage's
   * @return as {@link Task#run}
   */
  protected abstract byte @Nullable [] run(byte[] payload, TaskScope scope) throws Exception;

  @Override
  public final ByteString run(TaskContext context) throws Exception {
    return Scope.run(
        context, scope -> run(context.launch().getStagePayload().toByteArray(), scope));
  }
}
