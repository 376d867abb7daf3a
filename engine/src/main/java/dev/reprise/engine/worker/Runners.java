package dev.reprise.engine.worker;

import dev.reprise.engine.NoRetryException;
import dev.reprise.engine.Plugins;
import dev.reprise.engine.TaskContext;
import dev.reprise.engine.TaskRunner;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** A worker's runners, and those that its jobs bring. */
final class Runners {
  private final Map<String, TaskRunner> builtIn = new HashMap<>();

  Runners() {
    ServiceLoader.load(TaskRunner.class).forEach(runner -> builtIn.put(runner.name(), runner));
  }

  Collection<TaskRunner> all() {
    return Collections.unmodifiableCollection(builtIn.values());
  }

  @Nullable TaskRunner builtIn(String name) {
    return builtIn.get(name);
  }

  /** A new one from the job's own classes. Call it on the attempt's thread. */
  TaskRunner broughtBy(TaskContext attempt) throws Exception {
    String name = attempt.launch().getRunner();
    Thread.currentThread().setContextClassLoader(attempt.jobClasses());
    TaskRunner runner =
        Plugins.named(name, TaskRunner.class, TaskRunner::name)
            .orElseThrow(
                () -> new NoRetryException("the worker has no runner named '" + name + "'"));
    runner.prepare();
    return runner;
  }
}
