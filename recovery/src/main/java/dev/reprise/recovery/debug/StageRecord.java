package dev.reprise.recovery.debug;

import dev.reprise.proto.AttemptCounts;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobState;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.StageSummary;
import dev.reprise.proto.debug.StageMoment;
import dev.reprise.state.Stage;
import dev.reprise.state.Summaries;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A stage through time. */
final class StageRecord {
  /** When it opened, and the attempt that had ended last by then. */
  record Opening(Event event, @Nullable Run cause) {}

  /** An edge, from the consumer's side. */
  record Source(StageRecord producer, boolean isOneToOne) {}

  private static final int FIGURES = 7;
  private static final int PROGRESS_SCALE = 10_000;

  final String job;
  final String runner;
  final boolean speculates;
  final List<Source> sources = new ArrayList<>();
  final List<Opening> openings = new ArrayList<>();
  final StageCounters counters = new StageCounters();

  /** In order of their end, and without clean-ups. */
  final List<Run> successes = new ArrayList<>();

  private final String name;
  private final StageSpec.Role role;
  private final int tasks;
  private final @Nullable Run[] latest;
  private final Series figures = new Series();
  private final Series progress = new Series();

  /** The events that few tasks have, by task. */
  private final Map<Integer, List<Event>> notes = new HashMap<>();

  StageRecord(Stage stage) {
    job = stage.job().id();
    runner = stage.spec().getRunner();
    speculates = stage.speculates();
    name = stage.name();
    role = stage.role();
    tasks = stage.spec().getTasks();
    latest = new Run[tasks];
  }

  String name() {
    return name;
  }

  StageSpec.Role role() {
    return role;
  }

  int tasks() {
    return tasks;
  }

  /** Takes the figures from the real state, so that no rule is written a second time. */
  void measure(Stage stage, long position) {
    AttemptCounts attempts = Summaries.attemptsOf(stage);
    figures.set(
        position,
        stage.succeededTasks(),
        stage.failedTasks(),
        attempts.getSucceeded(),
        attempts.getFailed(),
        attempts.getKilled(),
        attempts.getRunning(),
        stage.isOpen() ? 1 : 0);
  }

  void measureProgress(Stage stage, long position) {
    progress.set(position, (long) (PROGRESS_SCALE * Summaries.progressOf(stage)));
  }

  StageMoment at(long position) {
    int[] row = LongStream.of(figures.at(position, FIGURES)).mapToInt(Math::toIntExact).toArray();
    float done = tasks == 0 ? 0 : (float) row[0] / tasks;
    float reported = row[5] == 0 ? 0 : (float) progress.at(position, 1)[0] / PROGRESS_SCALE;
    return StageMoment.newBuilder()
        .setSummary(
            StageSummary.newBuilder()
                .setName(name)
                .setTasks(tasks)
                .setSucceeded(row[0])
                .setFailed(row[1]))
        .setAttempts(
            AttemptCounts.newBuilder()
                .setSucceeded(row[2])
                .setFailed(row[3])
                .setKilled(row[4])
                .setRunning(row[5]))
        .setRole(role)
        .addAllInputs(sources.stream().map(source -> source.producer().name).toList())
        .setOpen(row[6] > 0)
        .setProgress(Math.max(done, reported))
        .build();
  }

  @Nullable Opening openingUpTo(long position) {
    int count = Sorted.countWhile(openings, opening -> opening.event().getPosition() <= position);
    return count == 0 ? null : openings.get(count - 1);
  }

  List<Run> successesUpTo(long position) {
    return Sorted.takeWhile(successes, run -> run.endPosition <= position);
  }

  void add(Run run) {
    latest[run.task] = run;
  }

  @Nullable Run latest(int task) {
    return latest[task];
  }

  /** The task's attempts, the latest first. */
  Stream<Run> runsOf(int task) {
    return Stream.iterate(latest[task], Objects::nonNull, run -> run.earlier);
  }

  /** Null if it started before the history does. */
  @Nullable Run find(AttemptId id) {
    Run run = latest[id.getTask()];
    while (run != null && (run.number != id.getNumber() || run.isCleanup() != id.getCleanup())) {
      run = run.earlier;
    }
    return run;
  }

  /** The task's last attempt to succeed up to the position. */
  @Nullable Run successOf(int task, long position) {
    Run run = latest[task];
    while (run != null
        && (run.outcome != JobState.SUCCEEDED || run.isCleanup() || run.endPosition > position)) {
      run = run.earlier;
    }
    return run;
  }

  void note(int task, Event event) {
    notes.computeIfAbsent(task, key -> new ArrayList<>(2)).add(event);
  }

  List<Event> notes(int task) {
    return notes.getOrDefault(task, List.of());
  }
}
