package dev.reprise.events.speculation;

import static dev.reprise.events.speculation.Playback.stage;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Command;
import dev.reprise.proto.Edge;
import dev.reprise.proto.Estimate;
import dev.reprise.proto.Event;
import dev.reprise.proto.Snapshot;
import dev.reprise.proto.StageSpec;
import dev.reprise.state.Snapshots;
import dev.reprise.state.State;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

class SpeculationTest {
  private static final Playback.Course FIRST_IS_SLOW =
      (attempt, seconds) -> seconds / (isFirst(attempt) ? 600 : 60);

  @Test
  void aSlowAttemptIsFoundWithinSecondsAndBeforeAnyTaskHasFinished() {
    Playback job = new Playback(4, stage("map", 4)).run(8, FIRST_IS_SLOW);

    StepVerifier.withVirtualTime(
            () ->
                Playback.verdictsOn(inRealTime(job.events), new State())
                    .map(assessment -> assessment.verdictOn(0)))
        .expectSubscription()
        .expectNoEvent(Duration.ofSeconds(1))
        .expectNext(Verdict.TOO_NEW)
        .thenAwait(Duration.ofSeconds(3))
        .expectNext(Verdict.TOO_NEW, Verdict.ON_SCHEDULE, Verdict.ON_SCHEDULE)
        .expectNoEvent(Duration.ofSeconds(1))
        .expectNext(Verdict.SPECULATE)
        .thenCancel()
        .verify();
    Estimate estimate = job.verdicts().blockLast().wanted().get(0).getEstimate();
    assertThat(estimate.getRemainingMillis()).isBetween(591_000L, 593_000L);
    assertThat(estimate.getReplacementMillis()).isBetween(59_000L, 61_000L);
    assertThat(estimate.getPeers()).isEqualTo(3);
    assertThat(estimate.getReason()).isEqualTo("it is 10 times slower than its peers");
  }

  @Test
  void theBestTwinComesFirstAndTheCapHolds() {
    StageSpec.Builder maps = stage("map", 9);
    maps.getSpeculationBuilder().setCap(2);
    double[] slowdowns = {4, 20, 8, 1, 1, 1, 1, 1, 1};

    Assessment last =
        new Playback(9, maps)
            .run(10, (attempt, seconds) -> seconds / 60 / slowdowns[attempt.getTask()])
            .verdicts()
            .blockLast();

    assertThat(last.wanted())
        .extracting(straggler -> straggler.getAttempt().getTask())
        .containsExactly(1, 2);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.95, Double.NaN})
  void anAttemptThatStallsLateOrFallsSilentIsFound(double fromThenOn) {
    Playback job =
        new Playback(4, stage("map", 4))
            .run(
                45,
                (attempt, seconds) -> isFirst(attempt) && seconds > 38 ? fromThenOn : seconds / 40);

    assertThat(job.verdicts().blockLast().wanted())
        .singleElement()
        .satisfies(
            straggler -> {
              assertThat(straggler.getAttempt().getTask()).isZero();
              assertThat(straggler.getEstimate().getReason())
                  .isEqualTo("it has stood still for 7 s");
            });
  }

  @Test
  void aSlowAttemptThatIsNearlyDoneIsLeftAlone() {
    Playback job =
        new Playback(4, stage("map", 4))
            .run(100, (attempt, seconds) -> seconds / (isFirst(attempt) ? 120 : 40));

    assertThat(job.verdicts().blockLast().verdictOn(0)).isEqualTo(Verdict.TOO_LATE_TO_SPECULATE);
  }

  @Test
  void aTaskThatIsOnlyBiggerGetsNoTwin() {
    assertNoTwin(
        new Playback(4, stage("map", 4).addAllTaskSizes(List.of(1_000L, 100L, 100L, 100L)))
            .run(600, FIRST_IS_SLOW));
  }

  @Test
  void tasksThatAllStartSlowlyGetNoTwin() {
    assertNoTwin(
        new Playback(4, stage("map", 4))
            .run(100, (attempt, seconds) -> Math.max(0, seconds - 40 - attempt.getTask()) / 30));
  }

  @Test
  void tasksThatAllLeapAheadAndThenCrawlGetNoTwin() {
    assertNoTwin(
        new Playback(4, stage("map", 4))
            .run(100, (attempt, seconds) -> 0.3 + 0.001 * attempt.getTask() + seconds / 1_000));
  }

  @Test
  void oneQuickTaskDoesNotMakeStragglersOfAllTheRest() {
    assertNoTwin(
        new Playback(8, stage("map", 8))
            .run(100, (attempt, seconds) -> seconds / (isFirst(attempt) ? 2 : 90)));
  }

  @Test
  void tasksThatShowNoProgressUntilTheyEndGetNoTwin() {
    assertNoTwin(
        new Playback(4, stage("map", 12))
            .run(150, (attempt, seconds) -> seconds < 30 + attempt.getTask() ? 0 : 1));
  }

  @Test
  void aSlowPhaseThatThePeersHadTooIsNoReasonForATwin() {
    assertNoTwin(
        new Playback(4, stage("map", 12))
            .run(
                250,
                (attempt, seconds) -> seconds < 60 ? seconds / 600 : 0.1 + (seconds - 60) / 10));
  }

  @Test
  void aReducerThatWaitsForMapsGetsNoTwin() {
    Playback job =
        new Playback(
                5,
                stage("map", 1),
                stage("reduce", 4)
                    .addInputs(Edge.newBuilder().setFrom("map").setUnfinishedAtStart(1)))
            .run(
                130,
                (attempt, seconds) ->
                    attempt.getStage().equals("map")
                        ? seconds / 100
                        : 0.1 * attempt.getTask() + Math.max(0, seconds - 100) / 25);

    assertNoTwin(job);
    assertThat(
            job.verdicts()
                .filter(assessment -> assessment.window().awaitsInput())
                .blockLast()
                .verdictOn(0))
        .isEqualTo(Verdict.NOT_RUNNING);
  }

  @Test
  void aTwinThatIsJustAsSlowIsGivenUpAndNotTriedAgain() {
    Playback.Course hard = (attempt, seconds) -> seconds / (attempt.getTask() == 0 ? 600 : 60);
    Playback job = new Playback(4, stage("map", 4)).run(60, hard);
    propose(job);
    Assessment twinned = job.run(6, hard).verdicts().blockLast();

    assertThat(twinned.verdictOn(0)).isEqualTo(Verdict.ALREADY_SPECULATING);
    assertThat(twinned.hopeless()).extracting(AttemptId::getNumber).containsExactly(1);
    propose(job);
    assertThat(job.run(30, hard).verdicts().blockLast().proposal()).isEmpty();
  }

  @Test
  void anOutageIsNotTakenForAStall() {
    Playback.Course even =
        (attempt, seconds) -> Math.min(0.99, seconds / 300 + 0.01 * attempt.getTask());

    assertNoTwin(
        new Playback(4, stage("map", 4))
            .run(10, even)
            .crash()
            .run(40, (attempt, seconds) -> Double.NaN)
            .reattach()
            .run(20, even));
  }

  @Test
  void anOutageDoesNotHideThatTasksShowNoProgressUntilTheyEnd() {
    Playback.Course lumpy = (attempt, seconds) -> seconds < 50 ? 0 : 1;

    assertNoTwin(new Playback(4, stage("map", 6)).run(10, lumpy).crash().reattach().run(60, lumpy));
  }

  @ParameterizedTest
  @ValueSource(strings = {PeerPolicy.NAME, HadoopPolicy.NAME})
  void aNewMasterReachesTheVerdictsThatAReplayFromTheStartDoes(String policy) {
    StageSpec.Builder maps = stage("map", 6);
    maps.getSpeculationBuilder()
        .setPolicy(policy)
        .setRestMillis(1_000)
        .setRestAfterTwinMillis(15_000);
    Playback job =
        new Playback(6, maps)
            .run(70, (attempt, seconds) -> seconds / (attempt.getTask() < 2 ? 900 : 60));
    Snapshot recovered = Snapshots.take(job.state);
    int crashedAt = job.events.size();
    job.crash().reattach().run(30, (attempt, seconds) -> seconds / 900);

    List<Assessment> afterRecovery =
        Playback.verdictsOn(
                Flux.fromIterable(job.events).skip(crashedAt), Snapshots.restore(recovered))
            .collectList()
            .block();

    assertThat(afterRecovery).anyMatch(assessment -> !assessment.wanted().isEmpty());
    assertThat(
            job.verdicts()
                .filter(assessment -> assessment.window().position() > recovered.getPosition())
                .collectList()
                .block())
        .isEqualTo(afterRecovery);
  }

  @Test
  void aPolicyThatLagsHoldsNoEventBackAndMissesNoWindow() {
    Playback job = new Playback(4, stage("map", 4)).run(500, (attempt, seconds) -> seconds / 1_000);
    State state = new State();

    StepVerifier.create(Playback.verdictsOn(Flux.fromIterable(job.events), state), 0)
        .then(() -> assertThat(state.position()).isEqualTo(job.state.position()))
        .thenRequest(Long.MAX_VALUE)
        .expectNextCount(500)
        .verifyComplete();
  }

  private static void propose(Playback job) {
    job.decide(
        Command.newBuilder().setProposeTwins(job.verdicts().blockLast().proposal().orElseThrow()));
  }

  private static void assertNoTwin(Playback job) {
    assertThat(job.verdicts().collectList().block())
        .isNotEmpty()
        .allMatch(assessment -> assessment.wanted().isEmpty());
  }

  /** Each event comes at its own time. */
  private static Flux<Event> inRealTime(List<Event> events) {
    return Flux.range(0, events.size())
        .concatMap(
            index -> {
              long gap =
                  index == 0 ? 0 : events.get(index).getTime() - events.get(index - 1).getTime();
              return gap == 0
                  ? Mono.just(events.get(index))
                  : Mono.delay(Duration.ofMillis(gap)).thenReturn(events.get(index));
            });
  }

  private static boolean isFirst(AttemptId attempt) {
    return attempt.getTask() == 0 && attempt.getNumber() == 0;
  }
}
