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
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Answers with the bytes of heap that each of so many finished tasks keeps while its job runs. */
public final class HeldJob {
  private static final int WARM_UP_TASKS = 1_000;
  private static final AtomicLong HEAP_WHILE_HELD = new AtomicLong();

  /** The last stage. It runs in the engine's JVM, and the job cannot end before it has measured. */
  public static final class Weigh implements Task {
    @Override
    public byte @Nullable [] run(TaskScope scope) {
      HEAP_WHILE_HELD.set(liveHeap());
      return null;
    }
  }

  private HeldJob() {}

  public static void main(String[] args) throws Exception {
    Requests requests = new Requests();
    Path folder = Path.of("state").toAbsolutePath();
    try (Engine engine = Engine.open(folder, Target.threads(EmptyJobs.SLOTS))) {
      // What the first job loads is no cost of a task.
      EmptyJobs.run(engine, WARM_UP_TASKS);
      requests.answer(tasks -> bytesPerTask(engine, Integer.parseInt(tasks)));
    }
  }

  private static double bytesPerTask(Engine engine, int tasks) throws IOException {
    long before = liveHeap();
    Graph graph =
        Graph.create()
            .add(Stage.of("empty", tasks, EmptyJobs.Empty.class))
            .add(Stage.of("weigh", 1, Weigh.class).after("empty"));
    JobResult result = engine.submit(graph).await();
    if (!result.succeeded()) {
      throw new IOException(result.toString());
    }
    return (double) (HEAP_WHILE_HELD.get() - before) / tasks;
  }

  private static long liveHeap() {
    MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
    memory.gc();
    return memory.getHeapMemoryUsage().getUsed();
  }
}
