package dev.reprise.decide;

import static dev.reprise.decide.Scenario.maps;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.proto.AttemptStarted.Locality;
import dev.reprise.proto.Blacklisting;
import dev.reprise.proto.Command;
import dev.reprise.proto.Event;
import dev.reprise.proto.Host;
import dev.reprise.proto.Preference;
import dev.reprise.proto.RetireWorker;
import dev.reprise.proto.StageSpec;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlacementTest {
  @Test
  void aWorkerTakesATaskOfItsHostThenOfItsRackThenAny() {
    Scenario scenario =
        new Scenario(
            job ->
                job.addHosts(host("far", "rack-2"))
                    .addHosts(host("neighbour", "rack-1"))
                    .addHosts(host("a", "rack-1")),
            maps(3)
                .addTaskPreferences(at(0))
                .addTaskPreferences(at(1))
                .addTaskPreferences(at(0, 2)));

    scenario.launched("a", host("a", "rack-1")).workers("a").then("start map 2.0 on a");
    assertThat(localityOfLastStart(scenario)).isEqualTo(Locality.HOST);
    scenario.succeeds("a").then("succeed map 2.0", "start map 1.0 on a");
    assertThat(localityOfLastStart(scenario)).isEqualTo(Locality.RACK);
    scenario.succeeds("a").then("succeed map 1.0", "start map 0.0 on a");
    assertThat(localityOfLastStart(scenario)).isEqualTo(Locality.REMOTE);
  }

  @Test
  void ofSeveralFreeWorkersTheOneWithTheInputGetsTheTask() {
    new Scenario(
            job -> job.addHosts(host("b", "rack")),
            Scenario.control(StageSpec.Role.SETUP),
            maps(1).addTaskPreferences(at(0)))
        .launched("a", host("a", "rack"))
        .launched("b", host("b", "rack"))
        .workers("setup", "a", "b")
        .given()
        .succeeds("setup")
        .then("succeed setup 0.0", "start map 0.0 on b");
  }

  @Test
  void aRetryGoesBeforeANearerFirstAttempt() {
    new Scenario(
            job -> job.addHosts(host("a", "rack")),
            maps(3).addTaskPreferences(at(0)).addTaskPreferences(at()).addTaskPreferences(at(0)))
        .launched("a", host("a", "rack"))
        .workers("a", "b")
        .given()
        .dies("b")
        .succeeds("a")
        .then(
            "fail map 1.0",
            "stopped map 1.0 WORKER_EXITED",
            "succeed map 0.0",
            "start map 1.1 on a");
  }

  @Test
  void aNodeWithTooManyFailuresGetsNoMoreWork() {
    Scenario scenario =
        blacklisting(4)
            .workers("bad")
            .fails("bad", "disk")
            .given()
            .fails("bad", "disk")
            .then("fail map 0.1", "stopped map 0.1 REPORTED");

    assertThat(scenario.state.workers().get("bad").isRetired()).isTrue();
    assertThat(Backlog.demand(scenario.state).get(0).blacklist()).containsExactly("bad");
    scenario.workers("good").then("start map 0.2 on good");
  }

  @Test
  void blacklistingIsSuspendedWhenItWouldCoverMuchOfTheCluster() {
    Scenario scenario =
        blacklisting(3)
            .workers("bad")
            .fails("bad", "bug")
            .given()
            .fails("bad", "bug")
            .then("fail map 0.1", "stopped map 0.1 REPORTED", "start map 0.2 on bad");

    assertThat(Backlog.demand(scenario.state).get(0).blacklist()).isEmpty();
  }

  @Test
  void killedAttemptsDoNotBlacklistANode() {
    Scenario scenario = blacklisting(10);
    for (int round = 0; round < 5; round++) {
      scenario.workers("a").isTakenAway("a");
    }

    assertThat(scenario.job().failuresByNode()).isEmpty();
    scenario.given().workers("a").then("start map 0.5 on a");
  }

  @Test
  void aWorkerThatTheClusterWantsBackFinishesItsAttemptAndTakesNoOther() {
    new Scenario(maps(2))
        .workers("a")
        .given()
        .when(
            Command.newBuilder()
                .setRetireWorker(
                    RetireWorker.newBuilder().setWorker("a").setReason("is wanted back")))
        .succeeds("a")
        .then("succeed map 0.0");
  }

  private static Scenario blacklisting(int nodes) {
    return new Scenario(
            job ->
                job.setBlacklisting(
                    Blacklisting.newBuilder().setFailures(2).setSuspendedAtPercent(33)),
            maps(1))
        .onNodes(nodes);
  }

  private static Locality localityOfLastStart(Scenario scenario) {
    return scenario.last().events().stream()
        .filter(Event::hasAttemptStarted)
        .findFirst()
        .orElseThrow()
        .getAttemptStarted()
        .getLocality();
  }

  private static Host host(String name, String rack) {
    return Host.newBuilder().setName(name).setRack(rack).build();
  }

  private static Preference at(Integer... hosts) {
    return Preference.newBuilder().addAllHosts(List.of(hosts)).build();
  }
}
