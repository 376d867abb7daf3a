package dev.reprise.recovery.debug;

import dev.reprise.proto.Event;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The last thing that an attempt had to wait for.
 *
 * @param position of the event that ended the wait
 * @param cause the attempt that led to that event
 */
record Blocker(Kind kind, long position, long time, @Nullable Run cause) {
  enum Kind {
    SUBMISSION,
    STAGE,
    INPUT,
    EARLIER_ATTEMPT,
    LOST_OUTPUT,
    STRAGGLER,
    SLOT
  }

  /** What made the attempt ready to start, workers apart. */
  static Blocker ofStart(JobView job, Run run) {
    Run earlier = run.earlier;
    if (run.isTwin() && earlier != null) {
      long queued =
          lastNote(run, Event.KindCase.TWIN_QUEUED).map(Event::getTime).orElse(run.startTime);
      return new Blocker(Kind.STRAGGLER, run.startPosition, queued, stragglerOf(run, earlier));
    }
    Blocker last = new Blocker(Kind.SUBMISSION, 0, job.submitTime(), null);
    StageRecord.Opening opening = run.stage.openingUpTo(run.startPosition);
    if (opening != null) {
      Event opened = opening.event();
      last = new Blocker(Kind.STAGE, opened.getPosition(), opened.getTime(), opening.cause());
    }
    last = last.or(Kind.INPUT, job.lastInputOf(run, run.startPosition));
    // A retry does not wait for the clean-up after the attempt before it.
    while (earlier != null && (earlier.isCleanup() || earlier.endPosition > run.startPosition)) {
      earlier = earlier.earlier;
    }
    last = last.or(Kind.EARLIER_ATTEMPT, earlier);
    Event reopened = lastNote(run, Event.KindCase.TASK_REOPENED).orElse(null);
    return reopened != null && reopened.getPosition() > last.position
        ? new Blocker(Kind.LOST_OUTPUT, reopened.getPosition(), reopened.getTime(), earlier)
        : last;
  }

  /** Likewise, but a slot counts too, and so does input that came while it ran. */
  static Blocker of(JobView job, Run run, long before) {
    Blocker start = ofStart(job, run);
    // Until a twin starts, it is the straggler that the job waits for.
    return (start.kind == Kind.STRAGGLER
            ? new Blocker(start.kind, start.position, run.startTime, start.cause)
            : start.or(Kind.SLOT, run.slotBefore))
        .or(Kind.INPUT, job.lastInputOf(run, before));
  }

  private Blocker or(Kind other, @Nullable Run ended) {
    return ended != null && ended.endPosition > position
        ? new Blocker(other, ended.endPosition, ended.endTime, ended)
        : this;
  }

  private static Run stragglerOf(Run twin, Run earlier) {
    for (Run run = earlier; run != null; run = run.earlier) {
      if (!run.isCleanup() && run.endPosition > twin.startPosition) {
        return run;
      }
    }
    return earlier;
  }

  private static Optional<Event> lastNote(Run run, Event.KindCase kind) {
    return run.stage.notes(run.task).stream()
        .filter(note -> note.getKindCase() == kind && note.getPosition() < run.startPosition)
        .reduce((earlier, later) -> later);
  }
}
