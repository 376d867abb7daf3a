package dev.reprise.recovery.whatif;

import static dev.reprise.recovery.debug.Rehearsal.JOB;
import static dev.reprise.recovery.debug.Rehearsal.policy;
import static dev.reprise.recovery.debug.Rehearsal.stage;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.reprise.proto.Event;
import dev.reprise.proto.debug.WhatIf;
import dev.reprise.recovery.debug.Rehearsal;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RerunTest {
  /** Tasks take 10 s, but the first attempt of task 5 takes 200. */
  private static Rehearsal withStraggler(String speculation) {
    return new Rehearsal(stage("map", 6).setSpeculation(policy(speculation)))
        .workersOn("a", "a", "b", "b")
        .finish(attempt -> attempt.id().getTask() == 5 && attempt.id().getNumber() == 0 ? 200 : 10);
  }

  @ParameterizedTest
  @ValueSource(strings = {"reprise", "hadoop"})
  void withNothingChangedEveryDecisionIsReproduced(String speculation) throws IOException {
    Set<Event.KindCase> seen = new HashSet<>();
    int decisions = 0;
    for (int seed = 0; seed < 10; seed++) {
      int salt = seed;
      Rehearsal.Script script =
          attempt -> {
            int task = attempt.id().getTask();
            boolean isHard = new SplittableRandom(100L * salt + task).nextInt(12) == 0;
            SplittableRandom luck =
                new SplittableRandom(10_000L * salt + 100L * task + attempt.id().getNumber());
            return (isHard || luck.nextInt(5) == 0 ? 40 : 10) + luck.nextInt(5);
          };
      Rehearsal history =
          new Rehearsal(stage("map", 30).setSpeculation(policy(speculation).toBuilder().setCap(3)))
              .workersOn("a", "a", "a", "b", "b", "b", "c", "c")
              .run(25, script)
              .crashFor(4)
              .finish(script);

      WhatIf result = Rerun.of(history, JOB, UnaryOperator.identity());

      assertThat(result.getChangesList()).as("seed %d", seed).isEmpty();
      assertThat(result.getUnchangedDecisions()).isEqualTo(result.getRecordedDecisions());
      assertThat(result.getEstimatedMillisSaved()).isZero();
      decisions += result.getRecordedDecisions();
      history.events.forEach(event -> seen.add(event.getKindCase()));
    }
    assertThat(decisions).isGreaterThan(5);
    assertThat(seen).contains(Event.KindCase.TWIN_QUEUED, Event.KindCase.ATTEMPT_ADOPTED);
  }

  @Test
  void soAreThoseOfAStoredJournal() throws IOException {
    WhatIf result =
        Rerun.of(Rehearsal.stored("version-1-twins"), "job-0", UnaryOperator.identity());

    assertThat(result.getChangesList()).isEmpty();
    assertThat(result.getUnchangedDecisions()).isEqualTo(5);
  }

  @Test
  void aPolicyThatWasOffFindsTheTwinThatItWouldHaveStarted() throws IOException {
    Rehearsal without = withStraggler("");
    Rehearsal with = withStraggler("reprise");

    WhatIf result = Rerun.of(without, JOB, recorded -> policy("reprise"));

    Event queued = with.events.stream().filter(Event::hasTwinQueued).findFirst().orElseThrow();
    assertThat(result.getChangesList()).hasSize(1);
    WhatIf.Change change = result.getChanges(0);
    assertThat(change.hasRecorded()).isFalse();
    assertThat(change.getReplayed().getTime()).isEqualTo(queued.getTime());
    assertThat(change.getReplayed().getEstimate()).isEqualTo(queued.getTwinQueued().getEstimate());
    assertThat(result.getEstimatedMillisSaved())
        .isCloseTo(without.job().millis() - with.job().millis(), within(100L));
  }

  @Test
  void withoutRoomTheRecordedTwinGoesAndTheJobTakesLonger() throws IOException {
    WhatIf result =
        Rerun.of(withStraggler("reprise"), JOB, recorded -> recorded.toBuilder().setCap(0).build());

    assertThat(result.getChangesList()).hasSize(1).noneMatch(WhatIf.Change::hasReplayed);
    assertThat(result.getEstimatedMillisSaved()).isBetween(-190_000L, -170_000L);
  }

  @Test
  void imaginedTwinsCountTowardsTheCap() throws IOException {
    Rehearsal history =
        new Rehearsal(stage("map", 8))
            .workersOn("a", "a", "a", "a", "b", "b", "b", "b")
            .finish(attempt -> attempt.id().getTask() < 3 ? 200 : 10);

    WhatIf result =
        Rerun.of(history, JOB, recorded -> policy("hadoop").toBuilder().setCap(2).build());

    assertThat(result.getChangesList())
        .extracting(change -> change.getReplayed().getAttempt().getTask())
        .containsExactly(0, 1);
  }

  @Test
  void aPolicyThatIsMissingIsNamed() {
    assertThatThrownBy(() -> Rerun.of(withStraggler(""), JOB, recorded -> policy("absent")))
        .hasMessageContaining("'absent' is not on the class path");
  }
}
