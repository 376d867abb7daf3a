package dev.reprise.recovery.debug;

import dev.reprise.proto.AttemptCounts;
import dev.reprise.proto.CounterName;
import dev.reprise.proto.debug.CounterTotal;
import dev.reprise.proto.debug.Difference;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Sets two runs side by side. */
public final class Differences {
  private record Key(String section, String name, boolean isMillis) {}

  private Differences() {}

  /** A figure that only one of them has is absent for the other. */
  public static Difference of(JobView first, JobView second) {
    Map<Key, Long> left = figuresOf(first);
    Map<Key, Long> right = figuresOf(second);
    Map<String, Set<Key>> sections = new LinkedHashMap<>();
    Stream.concat(left.keySet().stream(), right.keySet().stream())
        .forEach(
            key -> sections.computeIfAbsent(key.section(), name -> new LinkedHashSet<>()).add(key));
    Difference.Builder difference =
        Difference.newBuilder()
            .setFirst(first.summary())
            .setSecond(second.summary())
            .addAllLimits(
                Stream.concat(first.limits().stream(), second.limits().stream())
                    .distinct()
                    .toList());
    sections.values().stream()
        .flatMap(Set::stream)
        .forEach(
            key -> {
              Difference.Row.Builder row =
                  difference
                      .addRowsBuilder()
                      .setSection(key.section())
                      .setName(key.name())
                      .setIsMillis(key.isMillis());
              Optional.ofNullable(left.get(key)).ifPresent(row::setFirst);
              Optional.ofNullable(right.get(key)).ifPresent(row::setSecond);
            });
    return difference.build();
  }

  private static Map<Key, Long> figuresOf(JobView job) {
    Map<Key, Long> figures = new LinkedHashMap<>();
    figures.put(new Key("critical path", "whole job", true), job.millis());
    CriticalPath.millisByPhase(job, CriticalPath.of(job))
        .forEach((phase, ms) -> figures.put(new Key("critical path", Words.of(phase), true), ms));
    Map<StageRecord, List<Run>> runs =
        job.runs().stream().collect(Collectors.groupingBy(run -> run.stage));
    for (StageRecord stage : job.workStages()) {
      if (stage.tasks() > 0) {
        addStage(figures, job, stage, runs.getOrDefault(stage, List.of()));
      }
    }
    for (CounterTotal counter : job.allCounters()) {
      CounterName name = counter.getName();
      figures.put(
          new Key("counters of " + name.getGroup(), name.getName(), false), counter.getValue());
    }
    return figures;
  }

  private static void addStage(
      Map<Key, Long> figures, JobView job, StageRecord stage, List<Run> runs) {
    String section = "stage " + stage.name();
    long[] work = stage.successesUpTo(job.position).stream().mapToLong(job::workMillis).toArray();
    if (!runs.isEmpty() && !job.record.lacksStart) {
      long end = runs.stream().mapToLong(job::endOf).max().orElseThrow();
      figures.put(new Key(section, "first start to last end", true), end - runs.get(0).startTime);
      figures.put(
          new Key(section, "all attempts", true),
          runs.stream().mapToLong(run -> job.endOf(run) - run.startTime).sum());
    }
    if (work.length > 0) {
      figures.put(new Key(section, "median task", true), Sorted.median(LongStream.of(work)));
      figures.put(new Key(section, "longest task", true), LongStream.of(work).max().orElseThrow());
    }
    AttemptCounts attempts = stage.at(job.position).getAttempts();
    figures.put(new Key(section, "tasks", false), (long) stage.tasks());
    figures.put(new Key(section, "failed attempts", false), (long) attempts.getFailed());
    figures.put(new Key(section, "killed attempts", false), (long) attempts.getKilled());
  }
}
