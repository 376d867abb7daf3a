package dev.reprise.engine.sim;

import dev.reprise.proto.AttemptStopped;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobState;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;

/** How often each thing happened, over any number of runs. */
final class Tally {
  final Map<Fault, Long> faults = zeros(Fault.class);
  final Map<Event.KindCase, Long> events = zeros(Event.KindCase.class);
  final Map<AttemptStopped.Evidence, Long> evidence = zeros(AttemptStopped.Evidence.class);
  final Map<JobState, Long> outcomes = new EnumMap<>(JobState.class);
  long runs;
  long twins;
  long droppedSegments;
  long lateClaims;

  Tally() {
    events.remove(Event.KindCase.KIND_NOT_SET);
    // A session posts this from outside the loop.
    events.remove(Event.KindCase.JOB_FORGOTTEN);
    evidence.remove(AttemptStopped.Evidence.UNRECOGNIZED);
  }

  void count(Event event) {
    events.merge(event.getKindCase(), 1L, Long::sum);
    twins += event.getAttemptStarted().hasEstimate() ? 1 : 0;
    if (event.hasAttemptStopped()) {
      evidence.merge(event.getAttemptStopped().getEvidence(), 1L, Long::sum);
    } else if (event.hasJobFinished()) {
      outcomes.merge(event.getJobFinished().getState(), 1L, Long::sum);
    }
  }

  double faultsPerRun() {
    return faults.values().stream().mapToLong(Long::longValue).sum() / (double) runs;
  }

  private static <K extends Enum<K>> Map<K, Long> zeros(Class<K> keys) {
    Map<K, Long> counts = new EnumMap<>(keys);
    EnumSet.allOf(keys).forEach(key -> counts.put(key, 0L));
    return counts;
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%d seeds, %.1f faults each%nFaults: %s%nEvents: %s%nEvidence of stops: %s%nTwins: %d%nJobs: %s"
            + "%nSegments dropped: %d, and created again by a late master: %d",
        runs,
        faultsPerRun(),
        faults,
        events,
        evidence,
        twins,
        outcomes,
        droppedSegments,
        lateClaims);
  }
}
