package dev.reprise.recovery.debug;

import static java.util.Objects.requireNonNull;

import dev.reprise.proto.JobState;
import dev.reprise.proto.debug.Phase;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Estimates what wasted time added to a job. */
final class Costs {
  private final Map<Run, Long> onPath = new HashMap<>();
  private final int slots;

  Costs(JobView job, List<CriticalPath.Step> path) {
    slots = Math.max(1, job.record.slots.all().size());
    for (CriticalPath.Step step : path) {
      Run run = step.run();
      if (run == null || step.phase() == Phase.MASTER_OUTAGE) {
        continue;
      }
      if (step.from() >= run.startTime) {
        onPath.merge(run, step.millis(), Long::sum);
      } else if (step.phase() == Phase.WORKER_START
          && run.slotBefore != null
          && run.slotBefore.outcome != JobState.SUCCEEDED) {
        // A worker is replaced after an attempt that did not succeed.
        onPath.merge(run.slotBefore, step.millis(), Long::sum);
      }
    }
  }

  Tally tally() {
    return new Tally();
  }

  /** The attempts that share a cause. */
  final class Tally {
    int count;
    private long pathMillis;
    private long slotMillis;
    private @Nullable Run worst;
    private long worstMillis = -1;

    /** An attempt that took so much longer than it should. */
    void addExcess(Run run, long millis) {
      add(run, millis, Math.min(millis, onPath.getOrDefault(run, 0L)));
    }

    /** An attempt that was of no use at all. */
    void addWhole(Run run, long millis) {
      add(run, millis, onPath.getOrDefault(run, 0L));
    }

    private void add(Run run, long millis, long ofPath) {
      count++;
      slotMillis += millis;
      pathMillis += ofPath;
      if (millis > worstMillis) {
        worst = run;
        worstMillis = millis;
      }
    }

    Run worst() {
      return requireNonNull(worst);
    }

    /** Off the critical path, waste still takes its share of the job's slots. */
    long cost() {
      return Math.max(pathMillis, slotMillis / slots);
    }
  }
}
