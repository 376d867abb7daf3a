package dev.reprise.decide;

import static dev.reprise.decide.Scenario.maps;
import static dev.reprise.decide.Scenario.reduces;
import static dev.reprise.decide.Scenario.speculating;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.proto.AttemptStarted;
import dev.reprise.proto.Command;
import dev.reprise.proto.ProposeTwins;
import dev.reprise.proto.StageSpec;
import dev.reprise.state.Summaries;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TwinsTest {
  @Test
  void theFirstToSucceedWinsAndTheTwinsEventHasTheNumbers() {
    Scenario scenario =
        new Scenario(speculating(maps(1)))
            .workers("a", "b")
            .given()
            .straggles("a")
            .then("start map 0.1 on b");

    AttemptStarted twin = scenario.last().events().get(1).getAttemptStarted();
    assertThat(twin.getReason()).isEqualTo(AttemptStarted.Reason.TWIN);
    assertThat(twin.getEstimate().getRemainingMillis()).isEqualTo(Scenario.REMAINING_MILLIS);
    scenario.succeeds("b").then("succeed map 0.1", "kill map 0.0");
  }

  @Test
  void aTwinNeverDisplacesAFirstAttemptButGoesBeforeAReducerThatWouldWait() {
    new Scenario(speculating(maps(3)), reduces(1, 2))
        .workers("a", "b")
        .straggles("a")
        .given()
        .succeeds("b")
        .then("succeed map 1.0", "start map 2.0 on b")
        .succeeds("b")
        .then("succeed map 2.0", "start map 0.1 on b");
  }

  @Test
  void aTwinGoesToAnotherNodeIfThereIsOne() {
    Scenario scenario =
        new Scenario(speculating(maps(1)))
            .onNodes(2)
            .workers("a")
            .workerOn("beside", "a")
            .given()
            .straggles("a")
            .then();

    Backlog.Demand demand = Backlog.demand(scenario.state).get(0);
    assertThat(demand.blacklist()).containsExactly("a");
    assertThat(demand.workers()).as("one beside the two that are there").isEqualTo(3);
    scenario.workers("b").then("start map 0.1 on b");
  }

  @Test
  void itSettlesForItsStragglersNodeWhenAReducerHoldsTheOnlyRoomOnTheOther() {
    Scenario scenario =
        new Scenario(speculating(maps(1)), reduces(1, 1))
            .onNodes(2)
            .workers("a", "b")
            .straggles("a")
            .given()
            .ticks(4_000)
            .workerOn("beside", "a")
            .then();

    scenario.ticks(1_000).then("start map 0.1 on beside");
  }

  @Test
  void onAClusterOfOneNodeItGoesToAnotherWorker() {
    new Scenario(speculating(maps(1)))
        .onNodes(1)
        .workers("a")
        .workerOn("beside", "a")
        .given()
        .straggles("a")
        .then("start map 0.1 on beside");
  }

  @Test
  void aProposalThatComesJustAfterACommitGrantStartsNothing() {
    new Scenario(speculating(maps(1)))
        .workers("a", "b")
        .asksToCommit("a")
        .given()
        .straggles("a")
        .then();
  }

  @Test
  void aGrantCancelsATwinThatIsQueued() {
    new Scenario(speculating(maps(1)))
        .workers("a")
        .straggles("a")
        .asksToCommit("a")
        .given()
        .workers("b")
        .then();
  }

  @Test
  void aStageThatDoesNotSpeculateGetsNoTwin() {
    new Scenario(maps(1)).workers("a", "b").given().straggles("a").then();
  }

  @Test
  void aTaskGetsOneTwinAndAStageNoMoreThanItsCap() {
    StageSpec.Builder stage = speculating(maps(2));
    stage.getSpeculationBuilder().setCap(1);
    new Scenario(stage)
        .workers("a", "b", "c", "d")
        .given()
        .straggles("a", "b")
        .then("start map 0.1 on c")
        .straggles("a", "b")
        .then();
  }

  @Test
  void twinsThatAreQueuedAndCancelledAgainAndAgainLeakNoSlotOfARunningLimit() {
    Scenario scenario =
        new Scenario(speculating(maps(3)).setRunningLimit(2)).workers("a", "b", "c").given();
    for (int round = 0; round < 20; round++) {
      scenario.straggles("a", "b").straggles().then();
    }

    scenario
        .straggles("a")
        .succeeds("b")
        .then("succeed map 1.0", "start map 2.0 on c")
        .succeeds("a", "c")
        .then("succeed map 0.0", "succeed map 2.0", "finished SUCCEEDED");
  }

  @Test
  void aHopelessTwinIsKilledButNeverATasksLastAttempt() {
    Scenario scenario = new Scenario(speculating(maps(1))).workers("a", "b").straggles("a").given();
    Command.Builder both =
        Command.newBuilder()
            .setProposeTwins(
                ProposeTwins.newBuilder()
                    .setJob(Scenario.JOB)
                    .setStage("map")
                    .addHopeless(scenario.attemptOn("b").id())
                    .addHopeless(scenario.attemptOn("a").id()));

    scenario.when(both).then("kill map 0.1");
  }

  @Test
  void aTaskWithATwinCountsOnceTowardsProgress() {
    Scenario scenario =
        new Scenario(speculating(maps(1)))
            .workers("a", "b")
            .straggles("a")
            .ticks(1_000)
            .reports("a", held -> held.setBeats(1).setProgress(0.25f))
            .reports("b", held -> held.setBeats(1).setProgress(0.5f));

    assertThat(Summaries.progressOf(scenario.job().stage("map"))).isEqualTo(0.5f);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void whenTheWinnersNodeIsLostWhileTheLoserIsBeingKilledTheMapRunsAgain(boolean loserStopsFirst) {
    Scenario scenario =
        new Scenario(speculating(maps(1)), reduces(1, 0))
            .workers("a", "b")
            .straggles("a")
            .succeeds("b")
            .workers("c")
            .given();
    if (loserStopsFirst) {
      scenario.dies("a");
    }
    scenario.losesNode("b").isTakenAway("b");
    if (!loserStopsFirst) {
      scenario.dies("a");
    }

    assertThat(scenario.attemptOn("c").id())
        .isEqualTo(scenario.job().stage("map").task(0).attemptId(2));
    assertThat(scenario.succeeds("c").job().stage("map").task(0).output().node()).isEqualTo("c");
  }
}
