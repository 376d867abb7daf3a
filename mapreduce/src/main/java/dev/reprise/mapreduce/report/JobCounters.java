package dev.reprise.mapreduce.report;

import dev.reprise.engine.client.AttemptRecord;
import dev.reprise.engine.client.JobLedger;
import dev.reprise.mapreduce.Names;
import dev.reprise.proto.AttemptStarted.Locality;
import dev.reprise.proto.CounterName;
import dev.reprise.proto.JobState;
import dev.reprise.proto.PoolSpec;
import dev.reprise.state.Job;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.CounterGroup;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobCounter;

/** Hadoop's counters, summed from those of attempts, with the ones that its master keeps itself. */
public record JobCounters(Job job, JobLedger ledger) {
  public Counters total() {
    Counters counters = sum(Stream.of(Names.MAP, Names.REDUCE).flatMap(this::counted));
    addAttempts(counters, Names.MAP, "MAPS");
    addAttempts(counters, Names.REDUCE, "REDUCES");
    return counters;
  }

  public Counters ofStage(String stage) {
    return sum(counted(stage));
  }

  public Counters of(Optional<AttemptRecord> attempt) {
    return sum(attempt.stream());
  }

  private Stream<AttemptRecord> counted(String stage) {
    return ledger.tasks(stage).values().stream().flatMap(task -> task.best().stream());
  }

  /** Hadoop's own {@code increment} keeps the larger value for its counters that are maxima. */
  private Counters sum(Stream<AttemptRecord> attempts) {
    Counters counters = new Counters();
    Counter[] byId = new Counter[job.counterNames().size()];
    attempts
        .map(AttemptRecord::counters)
        .forEach(
            values -> {
              for (int index = 0; index < values.getIdsCount(); index++) {
                int id = values.getIds(index);
                if (byId[id] == null) {
                  byId[id] = find(counters, job.counterNames().get(id));
                }
                byId[id].increment(values.getValues(index));
              }
            });
    return counters;
  }

  private static Counter find(Counters counters, CounterName name) {
    CounterGroup group = counters.getGroup(name.getGroup());
    if (!name.getGroupLabel().isEmpty()) {
      group.setDisplayName(name.getGroupLabel());
    }
    return name.getLabel().isEmpty()
        ? group.findCounter(name.getName())
        : group.findCounter(name.getName(), name.getLabel());
  }

  private void addAttempts(Counters counters, String stage, String kind) {
    List<AttemptRecord> attempts =
        ledger.tasks(stage).values().stream().flatMap(task -> task.attempts().stream()).toList();
    PoolSpec pool = Names.poolOf(job.spec(), stage);
    long millis =
        attempts.stream()
            .filter(attempt -> !attempt.isRunning())
            .mapToLong(attempt -> attempt.endTime() - attempt.startTime())
            .sum();
    Map<String, Long> values = new HashMap<>();
    values.put("TOTAL_LAUNCHED_" + kind, (long) attempts.size());
    values.put("MILLIS_" + kind, millis);
    values.put("MB_MILLIS_" + kind, millis * pool.getMemoryMb());
    values.put("VCORES_MILLIS_" + kind, millis * pool.getVcores());
    for (AttemptRecord attempt : attempts) {
      if (attempt.verdict() == JobState.FAILED || attempt.verdict() == JobState.KILLED) {
        values.merge("NUM_" + attempt.verdict() + "_" + kind, 1L, Long::sum);
      }
      if (stage.equals(Names.MAP)) {
        values.merge(counterOf(attempt.start().getLocality()).name(), 1L, Long::sum);
      }
      if (pool.getBesideMaster()) {
        values.merge("NUM_UBER_SUB" + kind, 1L, Long::sum);
        values.merge("TOTAL_LAUNCHED_UBERTASKS", 1L, Long::sum);
      }
    }
    values.forEach(
        (name, value) -> {
          if (value > 0) {
            counters.findCounter(JobCounter.valueOf(name)).increment(value);
          }
        });
  }

  private static JobCounter counterOf(Locality locality) {
    return switch (locality) {
      case HOST -> JobCounter.DATA_LOCAL_MAPS;
      case RACK -> JobCounter.RACK_LOCAL_MAPS;
      case NO_PREFERENCE, REMOTE, UNRECOGNIZED -> JobCounter.OTHER_LOCAL_MAPS;
    };
  }
}
