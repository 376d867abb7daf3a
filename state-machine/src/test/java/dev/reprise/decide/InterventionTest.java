package dev.reprise.decide;

import static dev.reprise.decide.Scenario.control;
import static dev.reprise.decide.Scenario.maps;
import static dev.reprise.decide.Scenario.reduces;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.reprise.proto.Counter;
import dev.reprise.proto.CounterLimits;
import dev.reprise.proto.CounterName;
import dev.reprise.proto.JobState;
import dev.reprise.proto.StageSpec.Role;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What users and their settings can do to a running job. */
class InterventionTest {
  @Test
  void aKilledAttemptIsRetriedAndAFailedOneCounts() {
    new Scenario(maps(1).setMaxAttempts(1))
        .workers("a", "b")
        .given()
        .stops("map", 0, 0, false)
        .then("kill map 0.0", "start map 0.1 on b")
        .stops("map", 0, 1, true)
        .then("fail map 0.1", "task failed map 0", "stopping FAILED");
  }

  @Test
  void killingAFinishedMapRerunsItWhileAReducerNeedsIt() {
    new Scenario(maps(1), reduces(1, 0))
        .workers("a", "b")
        .succeeds("a")
        .given()
        .stops("map", 0, 0, false)
        .then("reopen map 0", "start map 0.1 on a");
  }

  @Test
  void anAttemptThatIsUnknownOrHasEndedIsNotStopped() {
    Scenario scenario = new Scenario(maps(2)).workers("a").succeeds("a").given();

    assertThat(scenario.stops("map", 0, 0, true).then().last().refusal())
        .isEqualTo("it has ended already");
    assertThat(scenario.stops("map", 1, 7, true).then().last().refusal())
        .isEqualTo("there is no such attempt");
    assertThat(scenario.stops("map", 9, 0, true).then().last().refusal())
        .isEqualTo("there is no such attempt");
  }

  @Test
  void withoutRecoveryANewMasterSetsTheJobUpAgainOnceItsOldAttemptsHaveStopped() {
    new Scenario(job -> job.setForgoesRecovery(true), control(Role.SETUP), maps(2))
        .workers("a")
        .succeeds("a")
        .succeeds("a")
        .given()
        .restartMaster()
        .then("kill map 1.0")
        .workers("b")
        .then()
        .dies("a")
        .then("stopped map 1.0 WORKER_EXITED", "start setup 0.1000 on b")
        .succeeds("b")
        .then("succeed setup 0.1000", "start map 0.1000 on b");
  }

  @Test
  void withoutRecoveryACommitThatHasBegunIsStillFinished() {
    new Scenario(job -> job.setForgoesRecovery(true), maps(1), control(Role.COMMIT))
        .workers("a")
        .succeeds("a")
        .asksToCommit("a")
        .given()
        .restartMaster()
        .reattach("a")
        .succeeds("a")
        .then("adopt commit 0.0", "succeed commit 0.0", "finished SUCCEEDED");
  }

  @Test
  void theCountersOfAllTasksTogetherAreLimited() {
    Scenario scenario =
        new Scenario(
                job ->
                    job.setCounterLimits(
                        CounterLimits.newBuilder().setCounters(2).addExemptGroups("own")),
                maps(4))
            .workers("a");

    for (String name : List.of("user/one", "own/any", "user/two")) {
      succeedWithCounter(scenario, name);
    }
    assertThat(scenario.job().hasVerdict()).isFalse();
    succeedWithCounter(scenario, "user/three");
    assertThat(scenario.job().state()).isEqualTo(JobState.FAILED);
    assertThat(scenario.job().reason()).isEqualTo("the job has more than 2 counters");
  }

  @Test
  void soAreTheirGroups() {
    Scenario scenario =
        new Scenario(job -> job.setCounterLimits(CounterLimits.newBuilder().setGroups(1)), maps(2))
            .workers("a");

    succeedWithCounter(scenario, "first/x");
    succeedWithCounter(scenario, "second/x");

    assertThat(scenario.job().reason()).isEqualTo("the job has more than 1 groups of counters");
  }

  private static void succeedWithCounter(Scenario scenario, String name) {
    String[] parts = name.split("/", -1);
    scenario.reports(
        "a",
        held ->
            held.setResult(ByteString.EMPTY)
                .addCounters(
                    Counter.newBuilder()
                        .setName(CounterName.newBuilder().setGroup(parts[0]).setName(parts[1]))));
  }
}
