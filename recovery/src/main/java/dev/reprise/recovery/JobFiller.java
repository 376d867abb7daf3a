package dev.reprise.recovery;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptProgressed;
import dev.reprise.proto.AttemptStarted;
import dev.reprise.proto.AttemptSucceeded;
import dev.reprise.proto.CounterValues;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobState;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.StoredAttempt;
import dev.reprise.proto.StoredJob;
import dev.reprise.proto.StoredStage;
import dev.reprise.proto.TaskId;
import dev.reprise.proto.TaskReopened;
import dev.reprise.proto.api.AttemptInfo;
import dev.reprise.proto.api.ExceptionInfo;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns a job's events into rows, and holds only those that it has not yet written. */
final class JobFiller {
  private static final int UNWRITTEN_BYTES = 4 << 20;
  private static final int HEAP_BYTES_PER_ROW = 1 << 10;

  private final JobStore store;
  private final JobKeys keys;
  private final StoredJob.Builder head;
  private final Map<String, Integer> stages = new HashMap<>();
  private final Map<ByteString, @Nullable MessageLite> unwritten = new HashMap<>();
  private long unwrittenBytes;

  JobFiller(JobStore store, JobKeys keys, StoredJob head) {
    this.store = store;
    this.keys = keys;
    this.head = head.toBuilder();
    head.getStagesList().forEach(stage -> stages.put(stage.getName(), stages.size()));
  }

  /** Takes the job's next event, and ignores one that it has had. */
  void accept(Event event) throws IOException {
    if (event.getPosition() <= head.getPosition()) {
      return;
    }
    switch (event.getKindCase()) {
      case JOB_SUBMITTED -> {
        for (StageSpec stage : event.getJobSubmitted().getSpec().getStagesList()) {
          stages.put(stage.getName(), stages.size());
          head.addStages(StoredStage.newBuilder().setName(stage.getName()));
        }
      }
      case COUNTERS_DECLARED -> head.addAllCounterNames(event.getCountersDeclared().getNamesList());
      case ATTEMPT_STARTED -> start(event.getAttemptStarted(), event.getTime());
      case ATTEMPT_PROGRESSED -> progress(event.getAttemptProgressed());
      case ATTEMPT_SUCCEEDED -> succeed(event.getAttemptSucceeded(), event.getTime());
      case ATTEMPT_FAILED -> {
        String reason = event.getAttemptFailed().getReason();
        AttemptId id = event.getAttemptFailed().getAttempt();
        note(event, reason, end(id, JobState.FAILED, reason, event.getTime()));
      }
      case ATTEMPT_KILLED -> {
        AttemptId id = event.getAttemptKilled().getAttempt();
        end(id, JobState.KILLED, event.getAttemptKilled().getReason(), event.getTime());
      }
      case TASK_REOPENED -> reopen(event, event.getTaskReopened());
      case TASK_RESTORED ->
          revise(successOf(event.getTaskRestored().getTask()), JobState.SUCCEEDED, "");
      case JOB_RESET -> reset(event.getJobReset().getReason());
      case JOB_STOPPING -> {
        if (event.getJobStopping().getVerdict() == JobState.FAILED) {
          note(event, event.getJobStopping().getReason(), AttemptInfo.getDefaultInstance());
        }
      }
      case CLEANUP_ABANDONED ->
          note(event, event.getCleanupAbandoned().getReason(), AttemptInfo.getDefaultInstance());
      case JOB_FINISHED -> head.setFinished(true);
      default -> {}
    }
    head.setPosition(event.getPosition());
    writeIfLarge();
  }

  /** Writes the rest, and records that the job has no other event up to the position. */
  StoredJob finish(long position) throws IOException {
    head.setPosition(Math.max(position, head.getPosition()));
    write();
    if (head.getFinished()) {
      store.flush();
    }
    return head.build();
  }

  private void start(AttemptStarted started, long time) {
    put(
        StoredAttempt.newBuilder()
            .setInfo(
                AttemptInfo.newBuilder()
                    .setName(AttemptNames.of(started.getAttempt()))
                    .setId(started.getAttempt())
                    .setState(JobState.RUNNING)
                    .setWorker(started.getWorker())
                    .setNode(started.getNode())
                    .setStartedAs(started.getReason())
                    .setStartTime(time)));
  }

  private void progress(AttemptProgressed progressed) throws IOException {
    StoredAttempt.Builder attempt = attempt(progressed.getAttempt());
    attempt
        .getInfoBuilder()
        .setProgress(progressed.getProgress())
        .setStatus(progressed.getStatus());
    if (progressed.hasCounters()) {
      attempt.setCounters(progressed.getCounters());
    }
    put(attempt);
  }

  private void succeed(AttemptSucceeded succeeded, long time) throws IOException {
    AttemptId id = succeeded.getAttempt();
    StoredAttempt.Builder attempt = attempt(id).setCounters(succeeded.getCounters());
    attempt
        .getInfoBuilder()
        .setState(JobState.SUCCEEDED)
        .setEndTime(time)
        .setProgress(1)
        .setStatus(succeeded.getStatus());
    put(attempt);
    if (!id.getCleanup()) {
      int stage = indexOf(id.getStage());
      ByteString key = keys.success(stage, id.getTask());
      AttemptId earlier = get(key, AttemptId.parser());
      if (earlier != null) {
        count(stage, attempt(earlier).getCounters(), -1);
      }
      count(stage, succeeded.getCounters(), 1);
      put(key, id);
    }
  }

  private void count(int stage, CounterValues counters, int sign) {
    StoredStage.Builder sums = head.getStagesBuilder(stage);
    for (int index = 0; index < counters.getIdsCount(); index++) {
      int id = counters.getIds(index);
      sums.putSums(id, sums.getSumsOrDefault(id, 0) + sign * counters.getValues(index));
    }
  }

  private AttemptInfo end(AttemptId id, JobState state, String reason, long time)
      throws IOException {
    StoredAttempt.Builder attempt = attempt(id);
    attempt.getInfoBuilder().setState(state).setReason(reason).setEndTime(time);
    put(attempt);
    return attempt.getInfo();
  }

  private AttemptInfo revise(AttemptId id, JobState state, String reason) throws IOException {
    return end(id, state, reason, attempt(id).getInfo().getEndTime());
  }

  private void reopen(Event event, TaskReopened reopened) throws IOException {
    AttemptId success = successOf(reopened.getTask());
    if (reopened.getCountsAsFailure()) {
      note(event, reopened.getReason(), revise(success, JobState.FAILED, reopened.getReason()));
    } else {
      revise(success, JobState.KILLED, reopened.getReason());
    }
  }

  /** Safe to repeat, since it may be written in parts. */
  private void reset(String reason) throws IOException {
    write();
    store.scan(
        keys.successes(),
        ByteString.EMPTY,
        AttemptId.parser(),
        id -> {
          revise(id, JobState.KILLED, reason);
          unwritten.put(keys.success(indexOf(id.getStage()), id.getTask()), null);
          writeIfLarge();
          return true;
        });
    head.getStagesBuilderList().forEach(StoredStage.Builder::clearSums);
  }

  private void note(Event event, String reason, AttemptInfo attempt) {
    put(
        keys.exception(event.getPosition()),
        ExceptionInfo.newBuilder()
            .setPosition(event.getPosition())
            .setTime(event.getTime())
            .setAttempt(attempt.getName())
            .setWorker(attempt.getWorker())
            .setNode(attempt.getNode())
            .setReason(reason)
            .build());
  }

  private AttemptId successOf(TaskId task) throws IOException {
    return requireNonNull(
        get(keys.success(indexOf(task.getStage()), task.getTask()), AttemptId.parser()));
  }

  private StoredAttempt.Builder attempt(AttemptId id) throws IOException {
    return requireNonNull(get(keyOf(id), StoredAttempt.parser())).toBuilder();
  }

  private ByteString keyOf(AttemptId id) {
    return keys.attempt(indexOf(id.getStage()), id);
  }

  private int indexOf(String stage) {
    return requireNonNull(stages.get(stage));
  }

  @SuppressWarnings("unchecked") // Each table has rows of one type.
  private <T extends MessageLite> @Nullable T get(ByteString key, Parser<T> parser)
      throws IOException {
    return unwritten.containsKey(key) ? (T) unwritten.get(key) : store.get(key, parser);
  }

  private void put(StoredAttempt.Builder attempt) {
    put(keyOf(attempt.getInfo().getId()), attempt.build());
  }

  private void put(ByteString key, MessageLite row) {
    unwritten.put(key, row);
    unwrittenBytes += HEAP_BYTES_PER_ROW + row.getSerializedSize();
  }

  private void writeIfLarge() throws IOException {
    if (unwrittenBytes > UNWRITTEN_BYTES) {
      write();
    }
  }

  /** With the head, so that the store always shows the job as it was after some event. */
  private void write() throws IOException {
    unwritten.put(keys.head(), head.build());
    store.write(unwritten);
    unwritten.clear();
    unwrittenBytes = 0;
  }
}
