package dev.reprise.events.speculation;

import dev.reprise.proto.SpeculationSpec;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Decides which tasks deserve twins. Those of other jars are found by {@link ServiceLoader}. */
public interface SpeculationPolicy {
  /**
   * Sees the windows of one job under one master, in order. So that a replay reaches the same
   * verdicts, it must use nothing else: no clock and no randomness.
   */
  interface Judge {
    /** Empty leaves the stage's twins as they are. */
    Optional<Assessment> assess(StageWindow window);
  }

  /** What a stage's {@link SpeculationSpec} calls it. */
  String name();

  Judge newJudge();

  /** With the caps and rests that Hadoop has by default. */
  static SpeculationSpec defaults(String policy) {
    return SpeculationSpec.newBuilder()
        .setPolicy(policy)
        .setCap(10)
        .setCapOfAllTasks(0.01)
        .setCapOfRunningTasks(0.1)
        .setRestMillis(1_000)
        .setRestAfterTwinMillis(15_000)
        .build();
  }

  static Optional<SpeculationPolicy> named(String name) {
    Predicate<SpeculationPolicy> matches = policy -> policy.name().equals(name);
    return Stream.of(new PeerPolicy(), new HadoopPolicy())
        .filter(matches)
        .findFirst()
        .or(
            () ->
                ServiceLoader.load(SpeculationPolicy.class).stream()
                    .map(ServiceLoader.Provider::get)
                    .filter(matches)
                    .findFirst());
  }
}
