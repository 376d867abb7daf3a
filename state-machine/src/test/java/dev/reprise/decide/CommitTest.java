package dev.reprise.decide;

import static dev.reprise.decide.Scenario.POLICY;
import static dev.reprise.decide.Scenario.control;
import static dev.reprise.decide.Scenario.maps;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.reprise.proto.AttemptCounts;
import dev.reprise.proto.StageSpec.Role;
import dev.reprise.state.Summaries;
import org.junit.jupiter.api.Test;

class CommitTest {
  /**
   * The holder's container is gone, but its process may be alive; a second attempt wants to commit.
   */
  private static Scenario holderInDoubt() {
    return new Scenario(maps(1).setTimeoutMillis(10_000))
        .workers("a")
        .asksToCommit("a")
        .isTakenAway("a")
        .workers("b")
        .given()
        .asksToCommit("b")
        .then();
  }

  @Test
  void aGrantIsSynced() {
    assertThat(
            new Scenario(maps(1))
                .workers("a")
                .given()
                .asksToCommit("a")
                .then("grant map 0.0")
                .last()
                .needsSync())
        .isTrue();
  }

  @Test
  void theNextAttemptCommitsOnceTheHolderIsKnownDead() {
    holderInDoubt()
        .dies("a")
        .asksToCommit("b")
        .then("stopped map 0.0 WORKER_EXITED", "grant map 0.1");
  }

  @Test
  void otherwiseItWaitsOutTheLeaseWithoutTimingOut() {
    Scenario run = holderInDoubt().ticks(POLICY.lease()).asksToCommit("b").then();
    assertThat(run.job().waitingFor()).isEqualTo("the commit lease of map 0 attempt 0 to run out");

    run.ticks(POLICY.lease() / 10 + 2_000)
        .asksToCommit("b")
        .then("stopped map 0.0 LEASE_EXPIRED", "grant map 0.1");
  }

  @Test
  void aNewMasterKeepsOneHolderWhateverItsClockSays() {
    holderInDoubt()
        .outage(10 * POLICY.lease())
        .restartMaster()
        .reattach("b")
        .ticks(5_000)
        .asksToCommit("b")
        .then("adopt map 0.1");
  }

  @Test
  void ofTwinsThatBothAskOneHoldsTheGrantAcrossARestart() {
    new Scenario(Scenario.speculating(maps(1)))
        .workers("a", "b")
        .straggles("a")
        .given()
        .asksToCommit("a")
        .then("grant map 0.0")
        .restartMaster()
        .reattach("b")
        .asksToCommit("b")
        .reattach("a")
        .asksToCommit("b")
        .then("adopt map 0.1", "adopt map 0.0");
  }

  @Test
  void aTwinIsKilledInTheDecisionThatRecordsItsRivalsSuccess() {
    Scenario run =
        new Scenario(Scenario.speculating(maps(1)))
            .workers("a", "b")
            .straggles("a")
            .given()
            .succeeds("a")
            .then("succeed map 0.0", "kill map 0.1");

    run.restartMaster()
        .attach(run.report("b", held -> held.setResult(ByteString.EMPTY)))
        .then("stopped map 0.1 ABSENT", "finished SUCCEEDED");

    assertThat(Summaries.of(run.job()).getAttempts())
        .isEqualTo(AttemptCounts.newBuilder().setSucceeded(1).setKilled(1).build());
  }

  @Test
  void theJobCommitWaitsUntilNoOtherAttemptCanAct() {
    new Scenario(maps(1).setTimeoutMillis(5_000), control(Role.COMMIT))
        .workers("a")
        .ticks(5_000)
        .workers("b")
        .given()
        .succeeds("b")
        .then("succeed map 0.1")
        .dies("a")
        .then("stopped map 0.0 WORKER_EXITED", "start commit 0.0 on b");
  }

  @Test
  void aJobCommitMayOutlastEveryTimeoutAndCannotBeKilled() {
    Scenario run =
        new Scenario(control(Role.COMMIT))
            .workers("a")
            .asksToCommit("a")
            .given()
            .ticks(3_600_000)
            .kill()
            .then();

    assertThat(run.last().refusal()).isEqualTo("the job is committing its output");
    run.succeeds("a").then("succeed commit 0.0", "finished SUCCEEDED");
  }

  @Test
  void aSecondJobCommitIsToldOfTheFirst() {
    assertThat(
            new Scenario(control(Role.COMMIT))
                .workers("a")
                .asksToCommit("a")
                .dies("a")
                .workers("b")
                .attemptOn("b")
                .followsGrant())
        .isTrue();
    assertThat(
            new Scenario(control(Role.COMMIT))
                .workers("a")
                .dies("a")
                .workers("b")
                .attemptOn("b")
                .followsGrant())
        .isFalse();
  }

  @Test
  void aKilledJobIsAbortedOnlyAfterItsAttemptsHaveStopped() {
    new Scenario(maps(1), control(Role.ABORT))
        .workers("a")
        .given()
        .kill()
        .asksToCommit("a")
        .workers("b")
        .then("stopping KILLED", "kill map 0.0")
        .dies("a")
        .succeeds("b")
        .then(
            "stopped map 0.0 WORKER_EXITED",
            "start abort 0.0 on b",
            "succeed abort 0.0",
            "finished KILLED");
  }
}
