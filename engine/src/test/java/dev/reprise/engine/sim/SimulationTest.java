package dev.reprise.engine.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.proto.Snapshot;
import dev.reprise.state.Snapshots;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** To run one seed again, add {@code -Dreprise.seed=N -Dreprise.seeds=1}. */
class SimulationTest {
  private static final long FIRST_SEED = Long.getLong("reprise.seed", 1);

  @Test
  void jobsEndRightWhateverFails() {
    Tally tally = run(Long.getLong("reprise.seeds", 600));

    assertThat(tally.outcomes).isNotEmpty();
    if (tally.runs >= 600) {
      assertEverythingHappened(tally);
    }
  }

  @Test
  @Tag("soak")
  void jobsEndRightOverManySeeds() {
    assertEverythingHappened(run(Long.getLong("reprise.seeds", 100_000)));
  }

  @Test
  void oneSeedAlwaysGivesTheSameRun() throws IOException {
    for (long seed = 1; seed <= 20; seed++) {
      Tally first = new Tally();
      Tally second = new Tally();
      Snapshot end = Snapshots.take(new Simulation(seed, first).run());

      assertThat(Snapshots.take(new Simulation(seed, second).run())).isEqualTo(end);
      assertThat(second).hasToString(first.toString());
    }
  }

  private static Tally run(long seeds) {
    Tally tally = new Tally();
    for (long seed = FIRST_SEED; seed < FIRST_SEED + seeds; seed++) {
      try {
        new Simulation(seed, tally).run();
      } catch (IOException | RuntimeException | AssertionError e) {
        throw new AssertionError("seed " + seed + " failed: " + e.getMessage(), e);
      }
    }
    System.out.println(tally);
    return tally;
  }

  private static void assertEverythingHappened(Tally tally) {
    assertThat(tally.faultsPerRun()).isGreaterThanOrEqualTo(10);
    assertThat(tally.faults).doesNotContainValue(0L);
    assertThat(tally.events).doesNotContainValue(0L);
    assertThat(tally.twins).isGreaterThan(tally.runs / 10);
    assertThat(tally.droppedSegments).isGreaterThan(tally.runs);
    assertThat(tally.evidence).doesNotContainValue(0L);
  }
}
