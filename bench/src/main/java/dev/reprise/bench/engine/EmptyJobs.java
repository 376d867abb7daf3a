package dev.reprise.bench.engine;

import dev.reprise.api.Engine;
import dev.reprise.api.Graph;
import dev.reprise.api.JobResult;
import dev.reprise.api.Stage;
import dev.reprise.api.Target;
import dev.reprise.api.Task;
import dev.reprise.api.TaskScope;
import dev.reprise.bench.support.Requests;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Runs a job of as many empty tasks as it is asked for, on two threads, two worker processes or the
 * session at a URL.
 */
public final class EmptyJobs {
  static final String THREADS = "threads";
  static final String WORKERS = "workers";
  static final int SLOTS = 2;

  /** Does nothing. */
  public static final class Empty implements Task {
    @Override
    public byte @Nullable [] run(TaskScope scope) {
      return null;
    }
  }

  private EmptyJobs() {}

  public static void main(String[] args) throws Exception {
    Requests requests = new Requests();
    Target target =
        switch (args[0]) {
          case THREADS -> Target.threads(SLOTS);
          case WORKERS -> Target.localWorkers(SLOTS, Jvms.HEAP);
          default -> Target.session(args[0]);
        };
    try (Engine engine = Engine.open(Path.of("state").toAbsolutePath(), target)) {
      requests.answer(tasks -> Requests.millisOf(() -> run(engine, Integer.parseInt(tasks))));
    }
  }

  static void run(Engine engine, int tasks) throws IOException {
    Graph graph = Graph.create().add(Stage.of("empty", tasks, Empty.class));
    JobResult result = engine.submit(graph).await();
    int ended = result.outputs("empty").size();
    if (ended != tasks) {
      throw new IllegalStateException("Expected " + tasks + " results, but got " + ended);
    }
  }
}
