package dev.reprise.api;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.Services;
import dev.reprise.engine.embedded.Backend;
import dev.reprise.engine.embedded.Submission;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import reactor.core.scheduler.Scheduler;

/**
 * Runs jobs, and remembers them through a crash. Safe for any thread, and a JVM may have several.
 *
 * <pre>{@code
 * try (Engine engine = Engine.open(Path.of("state"), Target.threads(4))) {
 *   Graph graph = Graph.withId("sum")
 *       .add(Stage.of("square", 100, Square.class))
 *       .add(Stage.of("add", 1, Add.class).after("square"));
 *   byte[] sum = engine.submit(graph).await().outputs("add").get(0);
 * }
 * }</pre>
 */
public final class Engine implements AutoCloseable {
  private final Services services = new Services();
  private final Backend backend;
  private final Scheduler subscribers;
  private volatile boolean closed;

  private Engine(Backend backend) {
    // Stopped last, so that subscribers still hear that the backend has closed.
    this.subscribers = services.elastic("subscriber");
    this.backend = services.add(backend);
  }

  /**
   * Opens the engine whose state is in the folder, or makes one. Its unfinished jobs go on.
   *
   * @throws IOException if the folder is in use, holds other files, or is damaged
   */
  public static Engine open(Path folder, Target target) throws IOException {
    return new Engine(target.open(folder));
  }

  /**
   * Returns when the job is durable. If the engine knows a job of its id, that is the job, whatever
   * the graph says.
   *
   * @throws dev.reprise.engine.RefusedException if the graph is wrong or past a limit
   */
  public JobHandle submit(Graph graph) throws IOException {
    checkOpen();
    Submission job = graph.toSubmission(backend.needsClasses());
    backend.submit(job);
    return handle(job.spec().getId());
  }

  /** The unfinished jobs and the last 1,000 finished ones, oldest first. */
  public List<JobHandle> jobs() throws IOException {
    checkOpen();
    return backend.jobs().getJobsList().stream().map(job -> handle(job.getId())).toList();
  }

  /**
   * The address of the engine's web page, which shows its jobs to whoever has it. An engine in this
   * process serves it on loopback, from the first call. A session's is its master's read-only view.
   */
  public URI page() throws IOException {
    checkOpen();
    return backend.page();
  }

  private JobHandle handle(String id) {
    return new JobHandle(id, backend, subscribers);
  }

  private void checkOpen() throws IOException {
    if (closed) {
      throw new RefusedException("the engine is closed");
    }
  }

  /**
   * Ends the engine's threads and workers. Unfinished jobs go on when the folder is opened again,
   * or at once where a session has them.
   */
  @Override
  public void close() {
    closed = true;
    services.close();
  }
}
