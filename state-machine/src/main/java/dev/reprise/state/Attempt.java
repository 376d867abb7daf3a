package dev.reprise.state;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Estimate;
import dev.reprise.proto.Pace;
import org.jspecify.annotations.Nullable;

/**
 * One run of a task on a worker. It is running until it has a verdict. After a verdict other than
 * success it stays here, still holding any grant, until it is known to have stopped.
 */
public final class Attempt {
  private final AttemptId id;
  private final Task task;
  private final String worker;
  private final String node;
  private final long startPosition;
  boolean running = true;
  boolean awaitsAdoption;
  boolean followsGrant;
  long leaseMillis;
  long since;
  long countersSince;
  long beats;
  float progress;
  long startedAt;
  Pace pace = Pace.getDefaultInstance();
  @Nullable Estimate queuedTwin;
  long twinQueuedAt;

  Attempt(AttemptId id, Task task, String worker, String node, long startPosition) {
    this.id = id;
    this.task = task;
    this.worker = worker;
    this.node = node;
    this.startPosition = startPosition;
  }

  public AttemptId id() {
    return id;
  }

  public Task task() {
    return task;
  }

  public Stage stage() {
    return task.stage();
  }

  public String worker() {
    return worker;
  }

  public String node() {
    return node;
  }

  public long startPosition() {
    return startPosition;
  }

  public boolean isCleanup() {
    return id.getCleanup();
  }

  public boolean isRunning() {
    return running;
  }

  /** Whether it was started by an earlier master, and its worker has yet to be heard. */
  public boolean awaitsAdoption() {
    return awaitsAdoption;
  }

  /** Whether an earlier attempt had been granted the commit when this one started. */
  public boolean followsGrant() {
    return followsGrant;
  }

  public boolean holdsGrant() {
    return leaseMillis > 0;
  }

  public long leaseMillis() {
    return leaseMillis;
  }

  /** The active time of its last sign of life or, if it is not running, of its verdict. */
  public long since() {
    return since;
  }

  /** The active time at which its counters were last recorded. */
  public long countersSince() {
    return countersSince;
  }

  /** In active time. Like its pace, it is kept only in a stage that speculates. */
  public long startedAt() {
    return startedAt;
  }

  boolean isMeasured() {
    return stage().speculates() && !isCleanup();
  }

  public Pace pace() {
    return pace;
  }

  /** Why a twin is waiting for a worker, if one is. */
  public @Nullable Estimate queuedTwin() {
    return queuedTwin;
  }

  /** In active time. */
  public long twinQueuedAt() {
    return twinQueuedAt;
  }

  public long beats() {
    return beats;
  }

  public float progress() {
    return progress;
  }
}
