package dev.reprise.events.speculation;

import dev.reprise.proto.Estimate;
import org.jspecify.annotations.Nullable;

/**
 * A policy's view of one running task.
 *
 * @param estimate only with the verdict SPECULATE
 */
public record Judgement(Observation task, Verdict verdict, @Nullable Estimate estimate) {
  public static Judgement of(Observation task, Verdict verdict) {
    return new Judgement(task, verdict, null);
  }

  /** How much sooner a twin would end than the attempt; zero unless the verdict is SPECULATE. */
  public long value() {
    return estimate == null ? 0 : estimate.getRemainingMillis() - estimate.getReplacementMillis();
  }
}
