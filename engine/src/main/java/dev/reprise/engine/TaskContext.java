package dev.reprise.engine;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Counter;
import dev.reprise.proto.Input;
import dev.reprise.proto.Launch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An attempt's view of its master. Safe for any thread, and it hides the master's outages. */
public interface TaskContext {
  int MAX_RESULT_BYTES = 64 << 10;

  Launch launch();

  /** The node of this worker, as it appears in inputs. */
  String node();

  /** The job's files, and a place for what its attempts on this node share. */
  JobFolder jobFolder();

  /**
   * Where the attempt may leave logs, named as {@link TaskRunner#logName} says; null if nowhere.
   */
  @Nullable Path logFolder();

  /** The classes that the job has brought, after the worker's own. */
  ClassLoader jobClasses() throws IOException;

  /** Whether the attempt should give up. */
  boolean isCancelled();

  /** A sign of life. Like the other reports, it returns at once. */
  void reportProgress(float progress, String status);

  /** How much work the task has turned out to be, so that a big one is not taken for a slow one. */
  void reportSize(long size);

  void reportCounters(List<Counter> counters);

  /** Says that a producer's data cannot be fetched, so that it is made again. */
  void reportUnreadable(AttemptId producer);

  /**
   * The next news of a producer, or null if none comes in time. News can be repeated; the latest
   * for each producer task counts.
   */
  @Nullable Input nextInput(Duration patience) throws InterruptedException;

  /**
   * Waits until every producer has succeeded or been given up, and returns the last news of each.
   */
  default Collection<Input> awaitAllInputs() throws InterruptedException {
    Map<AttemptId, Input> ready = new LinkedHashMap<>();
    while (ready.size() < launch().getProducers()) {
      Input news = nextInput(Duration.ofHours(1));
      if (news != null) {
        ready.compute(
            news.getProducer().toBuilder().clearNumber().build(),
            (task, earlier) -> news.getState() == Input.State.LOST ? null : news);
      }
    }
    return ready.values();
  }

  /** Blocks until this attempt alone may commit. If it never may, its process is ended. */
  void awaitCommitGrant() throws InterruptedException;

  /** Makes this the worker's last attempt. */
  void retireWorker(String reason);

  /**
   * Fails the attempt from a thread that is about to end the process, and waits briefly for the
   * master to hear of it. Does nothing once the attempt may be committing.
   */
  void failNow(String reason, boolean forbidsRetry) throws InterruptedException;
}
