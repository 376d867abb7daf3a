package dev.reprise.engine.embedded;

import com.google.protobuf.ByteString;
import dev.reprise.api.Task;
import dev.reprise.engine.NoRetryException;
import dev.reprise.engine.TaskContext;
import dev.reprise.engine.TaskFailure;
import dev.reprise.engine.TaskRunner;
import dev.reprise.engine.worker.WorkerProcess;
import dev.reprise.proto.JavaCall;
import dev.reprise.proto.Launch;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;

/** Runs the {@link Task} that a stage names, with the classes that its job has brought. */
public final class JavaRunner implements TaskRunner {
  public static final String NAME = "java";

  /** The code of the stage that ran last. Most attempts follow one of their own stage. */
  private record Loaded(
      long jobPosition,
      String stage,
      JavaCall call,
      Constructor<? extends Task> constructor,
      ClassLoader loader) {}

  private @Nullable Loaded last;

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public boolean sharesThread() {
    return true;
  }

  /** Throws if a worker could not make an instance. */
  public static Constructor<? extends Task> constructorOf(Class<? extends Task> code) {
    try {
      if (code.isHidden() || Modifier.isAbstract(code.getModifiers())) {
        throw new NoSuchMethodException();
      }
      Constructor<? extends Task> constructor = code.getDeclaredConstructor();
      constructor.setAccessible(true);
      return constructor;
    } catch (NoSuchMethodException e) {
      throw new IllegalArgumentException(
          code.getName()
              + " must be a named class with a constructor without arguments, and static if it is nested",
          e);
    }
  }

  @Override
  public ByteString run(TaskContext context) throws IOException, NoRetryException {
    Loaded code = load(context);
    Thread.currentThread().setContextClassLoader(code.loader());
    Scope scope = new Scope(context, code.call());
    try {
      byte[] result = code.constructor().newInstance().run(scope);
      scope.reportCounters();
      return result == null ? ByteString.EMPTY : ByteString.copyFrom(result);
    } catch (NoRetryException e) {
      throw e;
    } catch (Exception e) {
      throw new TaskFailure(
          WorkerProcess.stackTrace(
              e instanceof InvocationTargetException wrapper && wrapper.getCause() != null
                  ? wrapper.getCause()
                  : e));
    }
  }

  private Loaded load(TaskContext context) throws IOException, NoRetryException {
    Launch launch = context.launch();
    Loaded code = last;
    if (code == null
        || code.jobPosition() != launch.getJobPosition()
        || !code.stage().equals(launch.getAttempt().getStage())) {
      JavaCall call = JavaCall.parseFrom(launch.getStagePayload());
      ClassLoader loader = context.jobClasses();
      try {
        code =
            new Loaded(
                launch.getJobPosition(),
                launch.getAttempt().getStage(),
                call,
                constructorOf(
                    Class.forName(call.getClassName(), false, loader).asSubclass(Task.class)),
                loader);
      } catch (ClassNotFoundException | ClassCastException | IllegalArgumentException e) {
        throw new NoRetryException("the worker cannot load the task's class: " + e);
      }
      last = code;
    }
    return code;
  }
}
