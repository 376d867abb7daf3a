package dev.reprise.events.speculation;

import static java.util.Objects.requireNonNull;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.ProposeTwins;
import dev.reprise.proto.Straggler;
import java.util.List;
import java.util.Optional;

/**
 * A policy's view of a stage after one window.
 *
 * @param judgements one for each running task
 * @param wanted the twins that should be queued from now on, best first; any other is withdrawn
 * @param hopeless running twins that should be stopped
 */
public record Assessment(
    StageWindow window,
    List<Judgement> judgements,
    List<Straggler> wanted,
    List<AttemptId> hopeless) {
  /** The entry of {@link #wanted} for a judgement whose verdict is SPECULATE. */
  public static Straggler stragglerOf(Judgement judgement) {
    return Straggler.newBuilder()
        .setAttempt(judgement.task().attempt())
        .setEstimate(requireNonNull(judgement.estimate()))
        .build();
  }

  public Verdict verdictOn(int task) {
    return judgements.stream()
        .filter(judgement -> judgement.task().attempt().getTask() == task)
        .map(Judgement::verdict)
        .findFirst()
        .orElse(Verdict.NOT_RUNNING);
  }

  /** Empty if there is no twin to queue, withdraw or stop. */
  public Optional<ProposeTwins> proposal() {
    return wanted.isEmpty()
            && hopeless.isEmpty()
            && window.running().stream().noneMatch(Observation::hasQueuedTwin)
        ? Optional.empty()
        : Optional.of(
            ProposeTwins.newBuilder()
                .setJob(window.job())
                .setStage(window.stage().getName())
                .addAllStragglers(wanted)
                .addAllHopeless(hopeless)
                .build());
  }
}
