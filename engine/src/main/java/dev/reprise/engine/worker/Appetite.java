package dev.reprise.engine.worker;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.MoreAttempts;
import java.util.concurrent.TimeUnit;

/**
 * How many attempts of one stage a worker would like to hold. Tasks that take less than a trip to
 * the master are sent ahead, or the worker would spend its time waiting.
 */
final class Appetite {
  /** The work that is queued, and so the most by which it delays anything else. */
  private static final long QUEUED_NANOS = TimeUnit.MILLISECONDS.toNanos(4);

  private static final int MOST = 512;

  private AttemptId last = AttemptId.getDefaultInstance();
  private double meanNanos;
  private int timed;

  void note(AttemptId attempt, long nanos) {
    if (!attempt.getStage().equals(last.getStage()) || !attempt.getJob().equals(last.getJob())) {
      timed = 0;
    }
    last = attempt;
    timed = Math.min(MOST, timed + 1);
    meanNanos += (nanos - meanNanos) / Math.min(timed, 16);
  }

  /** No more than it has seen to be quick. */
  int count() {
    return (int) Math.min(timed, QUEUED_NANOS / Math.max(1, meanNanos));
  }

  MoreAttempts toMessage() {
    return count() < 2
        ? MoreAttempts.getDefaultInstance()
        : MoreAttempts.newBuilder()
            .setJob(last.getJob())
            .setStage(last.getStage())
            .setUpTo(count())
            .build();
  }
}
