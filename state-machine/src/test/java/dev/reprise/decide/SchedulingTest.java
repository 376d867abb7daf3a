package dev.reprise.decide;

import static dev.reprise.decide.Scenario.POLICY;
import static dev.reprise.decide.Scenario.control;
import static dev.reprise.decide.Scenario.maps;
import static dev.reprise.decide.Scenario.reduces;
import static dev.reprise.decide.Scenario.stage;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.proto.AttemptCounts;
import dev.reprise.proto.Command;
import dev.reprise.proto.Edge;
import dev.reprise.proto.JobState;
import dev.reprise.proto.RecordLaunch;
import dev.reprise.proto.StageSpec.Role;
import dev.reprise.state.JobSpecs;
import dev.reprise.state.Summaries;
import dev.reprise.state.Worker;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SchedulingTest {
  @Test
  void oneWorkerRunsAWholeJob() {
    new Scenario(
            control(Role.SETUP), maps(1), reduces(1, 0), control(Role.COMMIT), control(Role.ABORT))
        .workers("a")
        .succeeds("a", "a", "a", "a")
        .then(
            "start setup 0.0 on a",
            "succeed setup 0.0",
            "start map 0.0 on a",
            "succeed map 0.0",
            "start reduce 0.0 on a",
            "succeed reduce 0.0",
            "start commit 0.0 on a",
            "succeed commit 0.0",
            "finished SUCCEEDED");
  }

  @Test
  void workersForTheMapsAreRequestedDuringSetup() {
    assertThat(new Scenario(control(Role.SETUP), maps(5), reduces(3, 4)).demand()).isEqualTo(5);
  }

  @Test
  void reducersTakeNoSlotThatAMapCouldUse() {
    new Scenario(maps(3), reduces(1, 3))
        .workers("a", "b")
        .then("start map 0.0 on a", "start map 1.0 on b")
        .succeeds("a")
        .then("succeed map 0.0", "start map 2.0 on a")
        .succeeds("b")
        .then("succeed map 1.0", "start reduce 0.0 on b");
  }

  @Test
  void slowStartHoldsReducersBackFromIdleWorkers() {
    new Scenario(maps(3), reduces(1, 1))
        .workers("a", "b", "c")
        .given()
        .succeeds("a")
        .then("succeed map 0.0")
        .succeeds("b")
        .then("succeed map 1.0", "start reduce 0.0 on a");
  }

  @Test
  void aOneToOneTaskWaitsOnlyForItsOwnInput() {
    new Scenario(
            maps(2),
            stage("next", 2)
                .addInputs(Edge.newBuilder().setFrom("map").setKind(Edge.Kind.ONE_TO_ONE)))
        .workers("a", "b")
        .given()
        .succeeds("b")
        .then("succeed map 1.0", "start next 1.0 on b");
  }

  @Test
  void theLastAllowedFailureFailsTheJobAndNamesTheCause() {
    Scenario run =
        new Scenario(maps(1).setMaxAttempts(2), control(Role.ABORT))
            .workers("a")
            .fails("a", "out of memory")
            .given();

    run.fails("a", "disk full")
        .then(
            "fail map 0.1",
            "task failed map 0",
            "stopping FAILED",
            "stopped map 0.1 REPORTED",
            "start abort 0.0 on a")
        .succeeds("a")
        .then("succeed abort 0.0", "finished FAILED");
    assertThat(run.job().reason()).isEqualTo("map task 0 failed 2 times: disk full");
  }

  @Test
  void aToleratedFailureLetsTheJobGoOn() {
    new Scenario(maps(1).setMaxAttempts(1).setToleratedFailures(1), reduces(1, 0))
        .workers("a")
        .given()
        .fails("a", "bad record")
        .then(
            "fail map 0.0",
            "task failed map 0",
            "stopped map 0.0 REPORTED",
            "start reduce 0.0 on a");
  }

  @Test
  void fivePreemptionsUnderALimitOfFourAttemptsAreNoFailure() {
    Scenario run = new Scenario(maps(1));
    IntStream.range(0, 5).forEach(round -> run.workers("w" + round).isTakenAway("w" + round));

    run.workers("last").succeeds("last");

    assertThat(run.job().state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(Summaries.of(run.job()).getAttempts())
        .isEqualTo(AttemptCounts.newBuilder().setKilled(5).setSucceeded(1).build());
  }

  @Test
  void aRunningLimitLeaksNoSlotHoweverOftenAttemptsAreCancelled() {
    Scenario run = new Scenario(maps(3).setRunningLimit(2)).workers("a");
    for (int round = 0; round < 10; round++) {
      assertThat(run.demand()).isEqualTo(2);
      assertThat(run.workers("w" + round).demand()).isZero();
      run.isTakenAway("w" + round);
    }

    run.succeeds("a", "a", "a");

    assertThat(run.job().state()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void anAttemptTimesOutFromItsLastProgressAndIsCleanedUpOnceItIsDead() {
    new Scenario(maps(1).setTimeoutMillis(10_000).setCleansUp(true))
        .workers("a")
        .ticks(8_000)
        .reports("a", held -> held.setBeats(1))
        .given()
        .ticks(9_000)
        .reports("a", held -> held.setBeats(1))
        .then()
        .ticks(1_000)
        .then("fail map 0.0")
        .dies("a")
        .workers("b", "c")
        .then(
            "stopped map 0.0 WORKER_EXITED",
            "start clean-up of map 0.0 on b",
            "start map 0.1 on c");
  }

  @Test
  void timeoutsDoNotCountAStallOfTheMaster() {
    new Scenario(maps(1).setTimeoutMillis(10_000))
        .workers("a")
        .given()
        .outage(60_000)
        .ticks(5_000)
        .then();
  }

  @Test
  void anIdleWorkerIsGivenBack() {
    Scenario run =
        new Scenario(maps(1), reduces(1, 0)).workers("a", "b").ticks(POLICY.workerIdle());

    assertThat(run.state.workers().all())
        .filteredOn(Worker::isRetired)
        .extracting(Worker::id)
        .containsExactly("b");
  }

  @Test
  void workersThatCannotStartFailTheJob() {
    Scenario run = new Scenario(maps(1));
    for (int round = 0; round < WorkerRules.MAX_FAILED_STARTS; round++) {
      run.then()
          .when(
              Command.newBuilder()
                  .setRecordLaunch(
                      RecordLaunch.newBuilder().setWorker("w" + round).setPool(Scenario.POOL)))
          .dies("w" + round);
    }

    run.then("stopping FAILED", "finished FAILED");
    assertThat(run.job().reason()).isEqualTo("no worker can be started: w3 exited");
  }

  @Test
  void aJobThatCannotRunIsRefusedWithTheReason() {
    Scenario run = new Scenario(reduces(1, 0), maps(1));

    assertThat(run.last().refusal())
        .isEqualTo("stage 'reduce' reads from 'map', which is not an earlier work stage");
    assertThat(new Scenario(maps(JobSpecs.MAX_TASKS + 1)).last().refusal())
        .isEqualTo("the job has 5000001 tasks; the limit is 5000000");
    assertThat(run.state.jobs()).isEmpty();
  }
}
