package dev.reprise.events.speculation;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Estimate;
import dev.reprise.proto.SpeculationSpec;
import dev.reprise.proto.Straggler;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Decides as Hadoop's {@code DefaultSpeculator} does with its default estimator: once some tasks
 * have finished, it divides elapsed time by progress, starts one twin in each stage, and rests.
 */
public final class HadoopPolicy implements SpeculationPolicy {
  public static final String NAME = "hadoop";

  private static final float LEAST_FINISHED = 0.05f;
  private static final double LEAST_PROGRESS = 0.0001;

  /** An estimate that has not changed for longer is made again, as if the attempt had reported. */
  private static final long SILENCE_MILLIS = 9_000;

  private static final long NO_ESTIMATE = -1;

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Judge newJudge() {
    return new Rounds();
  }

  /** What the rounds so far have seen of an attempt. */
  private static final class Memory {
    long estimatedAt;
    long runtime = Long.MIN_VALUE;
    float progress;
    long unchangedSince;
  }

  private static final class Rounds implements Judge {
    private final Map<String, Map<AttemptId, Memory>> memoryByStage = new HashMap<>();
    private long lastRound = -1;
    private long nextRound;

    @Override
    public Optional<Assessment> assess(StageWindow window) {
      SpeculationSpec spec = window.stage().getSpeculation();
      // The stages of one round share its time.
      if (window.now() != lastRound) {
        if (window.now() < nextRound) {
          return Optional.empty();
        }
        lastRound = window.now();
        nextRound = lastRound + spec.getRestMillis();
      }
      if (window.waitingTasks() > 0
          || window.running().stream().anyMatch(Observation::hasQueuedTwin)) {
        return Optional.empty();
      }
      Map<AttemptId, Memory> before =
          memoryByStage.getOrDefault(window.stage().getName(), Map.of());
      Map<AttemptId, Memory> memory = new HashMap<>();
      memoryByStage.put(window.stage().getName(), memory);
      List<Judgement> judgements =
          window.running().stream()
              .map(
                  task ->
                      judge(
                          task,
                          window,
                          memory.computeIfAbsent(
                              task.attempt(), id -> before.getOrDefault(id, new Memory()))))
              .toList();
      List<Straggler> best =
          judgements.stream()
              .filter(judgement -> judgement.verdict() == Verdict.SPECULATE && window.room() > 0)
              .max(
                  Comparator.comparingLong(Judgement::value)
                      .thenComparing(judgement -> -judgement.task().attempt().getTask()))
              .map(Assessment::stragglerOf)
              .stream()
              .toList();
      if (!best.isEmpty()) {
        nextRound = lastRound + spec.getRestAfterTwinMillis();
      }
      return Optional.of(new Assessment(window, judgements, best, List.of()));
    }
  }

  private static Judgement judge(Observation task, StageWindow window, Memory memory) {
    if (window.succeededTasks() == 0
        || (float) window.succeededTasks() / window.stage().getTasks() < LEAST_FINISHED) {
      return Judgement.of(task, Verdict.ON_SCHEDULE);
    }
    long runtime = estimateRuntime(task, window.now(), memory);
    long remaining = task.startedAt() + runtime - window.now();
    long replacement = window.succeeded().getMillis() / Math.max(1, window.succeeded().getCount());
    if (remaining < 0) {
      return Judgement.of(task, Verdict.PROGRESS_IS_GOOD);
    }
    if (remaining <= replacement) {
      return Judgement.of(task, Verdict.TOO_LATE_TO_SPECULATE);
    }
    if (task.twin() != null) {
      return Judgement.of(task, Verdict.ALREADY_SPECULATING);
    }
    return new Judgement(
        task,
        Verdict.SPECULATE,
        Estimate.newBuilder()
            .setPolicy(NAME)
            .setReason("at its average rate it ends after a new attempt would")
            .setRemainingMillis(remaining)
            .setReplacementMillis(replacement)
            .setProgress(task.progress())
            .setRate(1_000f / Math.max(1, runtime))
            .setPeers(window.succeeded().getCount())
            .build());
  }

  private static long estimateRuntime(Observation task, long now, Memory memory) {
    long elapsed = Math.max(task.heardAt(), memory.estimatedAt) - task.startedAt();
    long runtime =
        elapsed <= 0 ? NO_ESTIMATE : (long) (elapsed / Math.max(LEAST_PROGRESS, task.progress()));
    if (runtime != memory.runtime || task.progress() != memory.progress) {
      memory.runtime = runtime;
      memory.progress = task.progress();
      memory.unchangedSince = now;
    } else if (now - memory.unchangedSince > SILENCE_MILLIS) {
      memory.unchangedSince = now;
      memory.estimatedAt = now;
    }
    return runtime;
  }
}
