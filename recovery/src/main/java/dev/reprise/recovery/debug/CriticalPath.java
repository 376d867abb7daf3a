package dev.reprise.recovery.debug;

import dev.reprise.proto.AttemptStarted;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobState;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.debug.PathStep;
import dev.reprise.proto.debug.Phase;
import dev.reprise.proto.debug.Timeline;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The chain of waits and attempts that ended last. It is walked backwards, from each attempt to
 * whatever held it up last, and its steps cover the job's time without gap or overlap.
 */
final class CriticalPath {
  /**
   * A stretch of the path.
   *
   * @param run the attempt that ran, or was waiting to
   * @param heldSlot whether the next attempt needed nothing of this one but its slot
   */
  record Step(Phase phase, long from, long to, @Nullable Run run, boolean heldSlot) {
    long millis() {
      return to - from;
    }

    PathStep toMessage() {
      PathStep.Builder step = PathStep.newBuilder().setPhase(phase).setFrom(from).setTo(to);
      return (run == null ? step : step.setAttempt(run.id())).build();
    }
  }

  /** An attempt that moves on this soon after a new master has heard it was waiting for that. */
  private static final long PROMPT_MILLIS = 1_000;

  private final JobView job;
  private final List<Timeline.Outage> outages;
  private final Deque<Step> steps = new ArrayDeque<>();
  private long reached;
  private @Nullable Run run;
  private boolean heldSlot;

  private CriticalPath(JobView job) {
    this.job = job;
    this.outages = job.outages();
    this.reached = job.endTime();
  }

  /** In order of time. Empty if the history lacks the job's start. */
  static List<Step> of(JobView job) {
    if (job.record.lacksStart) {
      return List.of();
    }
    CriticalPath path = new CriticalPath(job);
    path.walk();
    return List.copyOf(path.steps);
  }

  /** Has every phase, or none if the history lacks the job's start. */
  static Map<Phase, Long> millisByPhase(JobView job, List<Step> path) {
    Map<Phase, Long> millis = new EnumMap<>(Phase.class);
    if (!job.record.lacksStart) {
      EnumSet.complementOf(EnumSet.of(Phase.UNRECOGNIZED)).forEach(phase -> millis.put(phase, 0L));
    }
    path.forEach(step -> millis.merge(step.phase(), step.millis(), Long::sum));
    return millis;
  }

  private void walk() {
    Run next = lastRun();
    long before = job.position + 1;
    if (next != null) {
      waitBack(job.isFinished() ? Phase.COMMIT : Phase.WAITING_FOR_RESOURCES, job.endOf(next));
    }
    while (next != null) {
      run = next;
      Blocker blocker = Blocker.of(job, next, Math.min(before, next.endPosition));
      runBack(next, Math.max(next.startTime, blocker.time()));
      if (next.worker.launchTime > 0 && next.worker.attachTime > 0) {
        waitBack(Phase.WAITING_FOR_RESOURCES, Math.max(blocker.time(), next.worker.attachTime));
        waitBack(Phase.WORKER_START, Math.max(blocker.time(), next.worker.launchTime));
      }
      waitBack(Phase.WAITING_FOR_RESOURCES, blocker.time());
      next = blocker.cause();
      if (next != null) {
        waitBack(
            blocker.kind() == Blocker.Kind.LOST_OUTPUT
                ? Phase.RETRIES
                : Phase.WAITING_FOR_RESOURCES,
            job.endOf(next));
      }
      before = blocker.position();
      heldSlot = blocker.kind() == Blocker.Kind.SLOT;
    }
    run = null;
    waitBack(Phase.WAITING_FOR_RESOURCES, job.submitTime());
  }

  /** Of those that still run, the oldest of the earliest stage, for which the others may wait. */
  private @Nullable Run lastRun() {
    Map<StageRecord, Run> oldestRunning = new HashMap<>();
    Run last = null;
    for (Run candidate : job.runs()) {
      if (!job.hasEnded(candidate)) {
        oldestRunning.putIfAbsent(candidate.stage, candidate);
      } else if (last == null || endsLater(candidate, last)) {
        last = candidate;
      }
    }
    return job.record.stages.values().stream()
        .map(oldestRunning::get)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(last);
  }

  /** One that was killed in the same instant was killed because the other had ended. */
  private static boolean endsLater(Run candidate, Run other) {
    boolean isKilled = candidate.outcome == JobState.KILLED;
    if (candidate.endTime == other.endTime && isKilled != (other.outcome == JobState.KILLED)) {
      return !isKilled;
    }
    return candidate.endPosition > other.endPosition;
  }

  private void runBack(Run attempt, long from) {
    JobState outcome = job.outcomeOf(attempt);
    StageSpec.Role role = attempt.stage.role();
    Function<Timeline.Outage, Long> delays = outage -> delayedUntil(attempt, outage);
    if (role == StageSpec.Role.COMMIT || role == StageSpec.Role.ABORT) {
      back(Phase.COMMIT, from, delays);
    } else if (outcome == JobState.FAILED
        || outcome == JobState.KILLED
        || attempt.isCleanup()
        || attempt.reason == AttemptStarted.Reason.OUTPUT_LOST) {
      back(Phase.RETRIES, from, Timeline.Outage::getTo);
    } else {
      back(Phase.COMMIT, Math.max(from, attempt.grantTime()), delays);
      back(Phase.RUNNING, Math.max(from, attempt.startTime + attempt.shuffleMillis), delays);
      back(Phase.SHUFFLE, from, delays);
    }
  }

  /** An attempt works on through an outage, and loses nothing if it still has work afterwards. */
  private long delayedUntil(Run attempt, Timeline.Outage outage) {
    long heard =
        attempt
            .notes(Event.KindCase.ATTEMPT_ADOPTED)
            .mapToLong(Event::getTime)
            .filter(time -> outage.getRestart() && time >= outage.getTo())
            .findFirst()
            .orElse(outage.getTo());
    long movedOn =
        attempt.grantTime() >= outage.getTo()
            ? Math.min(attempt.grantTime(), job.endOf(attempt))
            : job.endOf(attempt);
    return movedOn <= heard + PROMPT_MILLIS ? heard : outage.getFrom();
  }

  private void waitBack(Phase phase, long from) {
    back(phase, from, Timeline.Outage::getTo);
  }

  /** Extends the path back to a time. Each outage takes its share, up to the time given for it. */
  private void back(Phase phase, long from, Function<Timeline.Outage, Long> delays) {
    for (int index = Sorted.countWhile(outages, outage -> outage.getFrom() < reached) - 1;
        index >= 0 && outages.get(index).getTo() > from;
        index--) {
      Timeline.Outage outage = outages.get(index);
      long until = delays.apply(outage);
      if (until > outage.getFrom()) {
        add(phase, Math.max(from, until));
        add(Phase.MASTER_OUTAGE, Math.max(from, outage.getFrom()));
      }
    }
    add(phase, from);
  }

  private void add(Phase phase, long from) {
    long start = Math.max(from, job.submitTime());
    if (start < reached) {
      steps.addFirst(new Step(phase, start, reached, run, heldSlot));
      reached = start;
    }
  }
}
