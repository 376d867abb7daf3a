package dev.reprise.recovery.debug;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptStarted;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobState;
import dev.reprise.state.Events;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An attempt from its start to its verdict. There can be millions, so it holds only figures. */
final class Run {
  static final long NEVER = Long.MAX_VALUE;

  final StageRecord stage;
  final int task;
  final int number;
  final AttemptStarted.Reason reason;
  final AttemptStarted.Locality locality;
  final WorkerRecord worker;
  final Slots.Slot slot;
  final long startPosition;
  final long startTime;

  /** The attempt that had the slot before. */
  final @Nullable Run slotBefore;

  /** The attempt of the same task that started before. */
  final @Nullable Run earlier;

  long endPosition = NEVER;
  long endTime = NEVER;
  JobState outcome = JobState.RUNNING;

  /** Since its start; negative if it was never granted the commit. */
  int grantMillis = -1;

  int shuffleMillis;
  float inputBytes;
  float inputRecords;

  Run(StageRecord stage, Event start, WorkerRecord worker, Slots.Slot slot) {
    AttemptStarted started = start.getAttemptStarted();
    this.stage = stage;
    this.task = started.getAttempt().getTask();
    this.number = started.getAttempt().getNumber();
    this.reason =
        started.getAttempt().getCleanup() ? AttemptStarted.Reason.CLEANUP : started.getReason();
    this.locality = started.getLocality();
    this.worker = worker;
    this.slot = slot;
    this.startPosition = start.getPosition();
    this.startTime = start.getTime();
    this.slotBefore = slot.last;
    this.earlier = stage.latest(task);
  }

  boolean isCleanup() {
    return reason == AttemptStarted.Reason.CLEANUP;
  }

  boolean isTwin() {
    return reason == AttemptStarted.Reason.TWIN;
  }

  /** Whether its worker had yet to load and compile the stage's code. */
  boolean isCold() {
    return slotBefore == null
        || !slotBefore.stage.equals(stage)
        || !slotBefore.worker.id.equals(worker.id);
  }

  /** {@link #NEVER} if it had no grant. */
  long grantTime() {
    return grantMillis < 0 ? NEVER : startTime + grantMillis;
  }

  AttemptId id() {
    return AttemptId.newBuilder()
        .setJob(stage.job)
        .setStage(stage.name())
        .setTask(task)
        .setNumber(number)
        .setCleanup(isCleanup())
        .build();
  }

  String name() {
    return Events.describe(id());
  }

  /** Its events of one kind, among those that its stage keeps. */
  Stream<Event> notes(Event.KindCase kind) {
    return stage.notes(task).stream()
        .filter(note -> note.getKindCase() == kind && id().equals(Events.attemptOf(note)));
  }

  /** Why it failed or was killed; empty otherwise. */
  String diagnostics() {
    return Stream.concat(
            notes(Event.KindCase.ATTEMPT_FAILED).map(note -> note.getAttemptFailed().getReason()),
            notes(Event.KindCase.ATTEMPT_KILLED).map(note -> note.getAttemptKilled().getReason()))
        .findFirst()
        .orElse("");
  }
}
