package dev.reprise.decide;

import static dev.reprise.decide.Scenario.POLICY;
import static dev.reprise.decide.Scenario.control;
import static dev.reprise.decide.Scenario.maps;
import static dev.reprise.decide.Scenario.reduces;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.StageSpec.Role;
import dev.reprise.state.Summaries;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LostOutputTest {
  @Test
  void aLostNodeRerunsOnlyTheMapsThatWereOnIt() {
    new Scenario(maps(2), reduces(1, 0))
        .workers("a", "b")
        .succeeds("a", "b")
        .given()
        .losesNode("b")
        .then("reopen map 1", "start map 1.1 on b");
  }

  @Test
  void outputThatAnotherNodeCannotFetchIsNotMadeInTheSamePlaceAgain() {
    Scenario run =
        new Scenario(maps(2), reduces(1, 0)).workers("a", "b").succeeds("a", "b").given();
    AttemptId lost = run.job().stage("map").task(1).attemptId(0);

    run.reports("a", held -> held.addUnreadable(lost))
        .then("reopen map 1")
        .workers("c")
        .then("start map 1.1 on c");
  }

  @Test
  void withoutReducersALostNodeRerunsNothing() {
    new Scenario(maps(2)).workers("a", "b").succeeds("a").given().losesNode("a").then();
  }

  @Test
  void afterTheReducersALostNodeRerunsNothing() {
    new Scenario(maps(1), reduces(1, 0), control(Role.COMMIT))
        .workers("a")
        .succeeds("a", "a")
        .given()
        .losesNode("a")
        .then();
  }

  @Test
  void aRerunIsDroppedOnceNobodyNeedsIt() {
    rerunBesideAReducer().succeeds("a").then("succeed reduce 0.0", "kill map 0.1", "restore map 0");
  }

  @Test
  void aRerunThatMayBeCommittingIsLeftToFinish() {
    rerunBesideAReducer()
        .asksToCommit("b")
        .given()
        .succeeds("a")
        .then("succeed reduce 0.0")
        .succeeds("b")
        .then("succeed map 0.1", "finished SUCCEEDED");
  }

  private static Scenario rerunBesideAReducer() {
    return new Scenario(maps(1), reduces(1, 0))
        .workers("a")
        .succeeds("a")
        .losesNode("a")
        .workers("b")
        .given();
  }

  @Test
  void whenReducersFillTheClusterTheLeastAdvancedIsPreemptedAndNotBlamed() {
    Scenario run =
        new Scenario(maps(1), reduces(2, 0)).workers("a").succeeds("a").workers("b").ticks(1_000);
    run.reports("a", held -> held.setBeats(1).setProgress(0.3f))
        .losesNode("a")
        .ticks(1_000)
        .given();
    assertThat(Summaries.of(run.job()).getReason()).isEqualTo("waiting for a worker for map");

    run.ticks(POLICY.starvation())
        .then("kill reduce 1.0")
        .dies("b")
        .workers("c")
        .then("stopped reduce 1.0 WORKER_EXITED", "start map 0.1 on c");

    assertThat(Summaries.of(run.job()).getAttempts().getFailed()).isZero();
  }

  @Test
  void thousandsOfComplaintsAboutTheSameMapsRerunEachOnce() {
    int maps = 1_000;
    int reducers = 2_000;
    Scenario run = new Scenario(maps(maps), reduces(reducers, 0)).workers("w0");
    IntStream.range(0, maps).forEach(map -> run.succeeds("w0"));
    IntStream.range(1, reducers).forEach(reducer -> run.workers("w" + reducer));
    List<AttemptId> lost =
        run.job().stage("map").tasks().stream().map(task -> task.attemptId(0)).toList();
    long before = run.state.position();

    IntStream.range(0, reducers)
        .forEach(reducer -> run.reports("w" + reducer, held -> held.addAllUnreadable(lost)));

    assertThat(run.state.position() - before).isEqualTo(maps);
    assertThat(run.job().stage("map").readyCount()).isEqualTo(maps);
  }
}
