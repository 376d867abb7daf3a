package dev.reprise.guest;

import dev.reprise.events.speculation.Assessment;
import dev.reprise.events.speculation.Judgement;
import dev.reprise.events.speculation.SpeculationPolicy;
import dev.reprise.events.speculation.Verdict;
import dev.reprise.proto.Estimate;
import java.util.List;
import java.util.Optional;

/** Wants a twin for each task that has reported progress, though it has no peer to compare with. */
public final class EagerPolicy implements SpeculationPolicy {
  static final String NAME = "eager";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Judge newJudge() {
    Estimate always = Estimate.newBuilder().setPolicy(NAME).setReason("it is running").build();
    return window -> {
      List<Judgement> slow =
          window.running().stream()
              .filter(task -> task.progress() > 0 && !task.hadTwin())
              .map(task -> new Judgement(task, Verdict.SPECULATE, always))
              .toList();
      return Optional.of(
          new Assessment(
              window, slow, slow.stream().map(Assessment::stragglerOf).toList(), List.of()));
    };
  }
}
