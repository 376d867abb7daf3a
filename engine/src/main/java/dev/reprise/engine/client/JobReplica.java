package dev.reprise.engine.client;

import static java.util.Objects.requireNonNull;

import dev.reprise.engine.PlainText;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobArchived;
import dev.reprise.proto.JobState;
import dev.reprise.state.Events;
import dev.reprise.state.Job;
import dev.reprise.state.State;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One job as its events show it, wherever they come from: a master in this process, a line to one
 * elsewhere, or a history. Safe for any thread.
 */
public final class JobReplica {
  /**
   * What can be read while no event is being applied.
   *
   * @param job null until the master has accepted it
   * @param state final only once the job's history has been written, or its masters are no more
   */
  public record View(@Nullable Job job, JobLedger ledger, JobState state, String reason) {}

  private final String jobId;
  private final Narrator narrator;
  private State state = new State();
  private JobLedger ledger = new JobLedger();
  private @Nullable Event lastEvent;
  private JobState outcome = JobState.PENDING;
  private String reason = "";

  private @Nullable IOException loss;
  private boolean isCurrent;

  /** The listener is given each line that a person watching the job should see, once. */
  public JobReplica(String jobId, Consumer<String> listener) {
    this.jobId = jobId;
    this.narrator = new Narrator(listener);
  }

  public String jobId() {
    return jobId;
  }

  /** Applies the event, unless it is another job's or has been applied. */
  public synchronized void accept(Event event) {
    if (hasEnded() || event.getPosition() <= state.position()) {
      return;
    }
    String job = Events.jobOf(event);
    if (job.isEmpty()) {
      ledger.accept(event);
    }
    if (!job.equals(jobId)) {
      return;
    }

    lastEvent = event;
    if (event.hasJobArchived()) {
      // Not applied, because that would drop the tasks that clients still ask about.
      end(event.getJobArchived(), JobState.FAILED, "");
    } else {
      state.apply(event);
      ledger.accept(event);
      narrator.tell(event, requireNonNull(state.job(jobId)));
    }
  }

  /**
   * Ends the replica because no more events will come. If the job has a verdict of its own, that
   * stands; otherwise it gets this one.
   */
  public synchronized void end(JobArchived archive, JobState verdict, String why) {
    if (hasEnded()) {
      return;
    }
    Job job = state.job(jobId);
    boolean decided = job != null && (job.isFinished() || job.hasVerdict());
    outcome = job == null || !decided ? verdict : job.hasVerdict() ? job.verdict() : job.state();
    // Clients print it.
    reason = PlainText.of(job != null && decided ? job.reason() : why);

    if (job != null && !decided) {
      narrator.tellUnfinished(job);
    }
    narrator.tell(jobId, archive);
    notifyAll();
  }

  /** Ends the replica without a verdict, because the job can no longer be followed. */
  public synchronized void lose(IOException cause) {
    if (!hasEnded()) {
      loss = cause;
      notifyAll();
    }
  }

  public synchronized void checkNotLost() throws IOException {
    if (loss != null) {
      throw new IOException(loss.getMessage(), loss);
    }
  }

  /** Forgets the events so far, because the history that they came from has been cut back. */
  public synchronized void startOver() {
    if (!hasEnded()) {
      state = new State();
      ledger = new JobLedger();
      lastEvent = null;
    }
  }

  synchronized @Nullable Event lastEvent() {
    return lastEvent;
  }

  public synchronized boolean hasEnded() {
    return outcome != JobState.PENDING || loss != null;
  }

  /** It has all the events that can be had just now. */
  public synchronized void markCurrent() {
    isCurrent = true;
    notifyAll();
  }

  public synchronized void awaitCurrent() throws InterruptedException {
    while (!isCurrent && !hasEnded()) {
      wait();
    }
  }

  /** Waits for the end, and says whether it came in time. */
  public synchronized boolean awaitEnd(Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    for (long left = patience.toNanos();
        !hasEnded() && left > 0;
        left = deadline - System.nanoTime()) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    return hasEnded();
  }

  public synchronized <T> T read(Function<View, T> reader) {
    Job job = state.job(jobId);
    JobState shown =
        job == null || job.state() == JobState.PENDING ? JobState.PENDING : JobState.RUNNING;
    return reader.apply(
        new View(job, ledger, outcome == JobState.PENDING ? shown : outcome, reason));
  }
}
