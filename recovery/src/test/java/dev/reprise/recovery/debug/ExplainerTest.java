package dev.reprise.recovery.debug;

import static dev.reprise.recovery.debug.Rehearsal.policy;
import static dev.reprise.recovery.debug.Rehearsal.stage;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.proto.Edge;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.debug.Difference;
import dev.reprise.proto.debug.Explanation;
import dev.reprise.proto.debug.Finding;
import dev.reprise.proto.debug.Finding.Cause;
import dev.reprise.proto.debug.Phase;
import dev.reprise.proto.debug.Story;
import dev.reprise.recovery.source.Subject;
import dev.reprise.state.Attempt;
import dev.reprise.state.Events;
import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each job has a planted cause, which must be named first. {@code ExplainIT} has real runs. */
class ExplainerTest {
  private static Explanation explain(Rehearsal history) throws IOException {
    return Explainer.explain(history.job());
  }

  private static long millisOf(Phase phase, Explanation explanation) {
    return explanation.getPhases(phase.getNumber()).getMillis();
  }

  private static boolean isFirstOf(int task, Attempt attempt) {
    return attempt.id().getTask() == task && attempt.id().getNumber() == 0;
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "reprise"})
  void aSlowNode(String speculation) throws IOException {
    Finding first =
        explain(
                new Rehearsal(stage("map", 24).setSpeculation(policy(speculation)))
                    .workersOn("a", "a", "b", "b", "slow", "slow")
                    .finish(attempt -> attempt.node().equals("slow") ? 70 : 10))
            .getFindings(0);

    assertThat(first.getCause()).isEqualTo(Cause.SLOW_NODE);
    assertThat(first.getTitle()).isEqualTo("Slow node slow");
  }

  @Test
  void oneSlowAttemptIsAStragglerAndNotItsNodesFault() throws IOException {
    Finding first =
        explain(
                new Rehearsal(stage("map", 12))
                    .workersOn("a", "a", "b", "b")
                    .finish(attempt -> isFirstOf(5, attempt) ? 60 : 10))
            .getFindings(0);

    assertThat(first.getCause()).isEqualTo(Cause.STRAGGLER);
    assertThat(first.getDetail())
        .startsWith("map 5 attempt 0 worked for 1 min 0 s, its peers for 10.0 s.");
    assertThat(first.getCostMillis()).isEqualTo(50_000);
  }

  @Test
  void theSameWithSixTimesTheInputIsSkew() throws IOException {
    StageSpec.Builder maps = stage("map", 12);
    IntStream.range(0, 12).forEach(task -> maps.addTaskSizes(task == 5 ? 600 : 100));

    Finding first =
        explain(
                new Rehearsal(maps)
                    .workersOn("a", "a", "b", "b")
                    .finish(attempt -> isFirstOf(5, attempt) ? 60 : 10))
            .getFindings(0);

    assertThat(first.getCause()).isEqualTo(Cause.SKEW);
    assertThat(first.getDetail()).contains("600 bytes to read, against a median of 100");
  }

  @Test
  void aStarvedQueue() throws IOException {
    Explanation explanation =
        explain(new Rehearsal(stage("map", 8)).idle(45).workersOn("a", "b").finish(attempt -> 20));

    assertThat(explanation.getFindingsList())
        .extracting(Finding::getCause)
        .containsExactly(Cause.STARVED, Cause.FEW_WORKERS);
    assertThat(millisOf(Phase.WAITING_FOR_RESOURCES, explanation)).isEqualTo(45_000);
    assertThat(millisOf(Phase.RUNNING, explanation)).isEqualTo(80_000);
  }

  @Test
  void aNodeOnWhichTasksFail() throws IOException {
    Finding first =
        explain(
                new Rehearsal(stage("map", 6).setMaxAttempts(20))
                    .workersOn("a", "bad", "bad")
                    .finish(attempt -> attempt.node().equals("bad") ? -7 : 10))
            .getFindings(0);

    assertThat(first.getCause()).isEqualTo(Cause.BAD_NODE);
    assertThat(first.getTitle()).isEqualTo("Bad node bad");
  }

  @Test
  void aTaskThatAlwaysFailsIsTheRootCauseWithItsInnermostError() throws IOException {
    Explanation explanation =
        explain(
            new Rehearsal(stage("map", 4))
                .workersOn("a", "b")
                .finish(attempt -> attempt.id().getTask() == 2 ? -3 : 5));

    Finding first = explanation.getFindings(0);
    assertThat(first.getCause()).isEqualTo(Cause.FAILING_TASK);
    assertThat(first.getTitle()).isEqualTo("map 2 failed");
    assertThat(first.getDetail())
        .startsWith("4 attempts failed")
        .endsWith("Oops, caused by a full disk");
    assertThat(explanation.getFindingsList())
        .extracting(Finding::getCause)
        .doesNotContain(Cause.FLAKY_TASK);
    assertThat(millisOf(Phase.RETRIES, explanation)).isEqualTo(12_000);
  }

  @ParameterizedTest
  @CsvSource({"10, 30000", "100, 0"})
  void anOutageCostsOnlyIfAnAttemptWaitedForItsEnd(int taskSeconds, long cost) throws IOException {
    Explanation explanation =
        explain(
            new Rehearsal(stage("map", 2))
                .workersOn("a", "b")
                .run(5, attempt -> taskSeconds)
                .crashFor(30)
                .finish(attempt -> taskSeconds));

    assertThat(explanation.getFindingsList())
        .extracting(Finding::getCause)
        .containsExactly(Cause.MASTER_DOWN);
    assertThat(millisOf(Phase.MASTER_OUTAGE, explanation)).isEqualTo(cost);
  }

  @Test
  void aHealthyJobHasNoFinding() throws IOException {
    Rehearsal history =
        new Rehearsal(
                stage("map", 4),
                stage("reduce", 1)
                    .addInputs(Edge.newBuilder().setFrom("map").setUnfinishedAtStart(3)))
            .workersOn("a", "a", "b", "b")
            .finish(attempt -> 10 + attempt.id().getTask());

    assertThat(explain(history).getFindingsList()).isEmpty();
    assertThat(explain(history).getPathList())
        .extracting(step -> Events.describe(step.getAttempt()))
        .containsExactly("map 3 attempt 0", "reduce 0 attempt 0");
  }

  @Test
  void thePathLeadsThroughTheTwinThatLetTheNextStageOpen() throws IOException {
    Rehearsal history =
        new Rehearsal(
                stage("map", 4).setSpeculation(policy("reprise")),
                stage("reduce", 1).addInputs(Edge.newBuilder().setFrom("map")))
            .workersOn("a", "a", "b", "b")
            .finish(attempt -> isFirstOf(3, attempt) ? 200 : 10);

    assertThat(explain(history).getPathList())
        .extracting(step -> Events.describe(step.getAttempt()))
        .containsExactly("map 3 attempt 0", "map 3 attempt 1", "reduce 0 attempt 0");
  }

  @Test
  void aStoryTellsWhyAnAttemptWaitedWasDuplicatedAndWasKilled() throws IOException {
    JobView job =
        new Rehearsal(stage("map", 6).setSpeculation(policy("reprise")))
            .workersOn("a", "a", "b", "b")
            .finish(attempt -> isFirstOf(5, attempt) ? 200 : 10)
            .job();

    assertThat(Stories.of(job, Subject.parse("map/5/0")).orElseThrow().getLinesList())
        .extracting(Story.Line::getText)
        .satisfiesExactly(
            line ->
                assertThat(line).contains("It had waited 10.0 s: its slot was busy, last with map"),
            line -> assertThat(line).contains("was to get a twin, because it is 20 times slower"),
            line -> assertThat(line).startsWith("Attempt 1 started as a twin"),
            line ->
                assertThat(line).isEqualTo("Attempt 0 was killed: another attempt has succeeded"),
            line -> assertThat(line).startsWith("Attempt 0 was known to have stopped"));
    assertThat(Stories.of(job, Subject.parse("map 5 attempt 2"))).isEmpty();
    assertThat(Stories.of(job, Subject.parse("map/6"))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"'', Let the stage speculate", "reprise, whether another policy"})
  void adviceOnAStragglerFitsWhetherItsStageSpeculated(String speculation, String advice)
      throws IOException {
    Rehearsal history =
        new Rehearsal(stage("map", 4).setSpeculation(policy(speculation)))
            .workersOn("a", "a", "b", "b")
            .finish(attempt -> isFirstOf(3, attempt) ? 200 : 10);

    assertThat(explain(history).getFindings(0).getAdvice()).contains(advice);
  }

  @Test
  void adviceIsGivenOnce() throws IOException {
    Rehearsal history =
        new Rehearsal(stage("map", 8)).idle(45).workersOn("a", "b").finish(attempt -> 20);

    assertThat(explain(history).getFindingsList())
        .extracting(Finding::getAdvice)
        .containsExactly("Give the job more workers, or smaller ones.", "");
  }

  @Test
  void aStageThatOneRunLacksHasNoFiguresThere() throws IOException {
    Difference difference =
        Differences.of(
            new Rehearsal(stage("map", 1), stage("sum", 1)).workersOn("a").finish(any -> 5).job(),
            new Rehearsal(stage("map", 1), stage("sum", 0)).workersOn("a").finish(any -> 5).job());

    assertThat(difference.getRowsList())
        .filteredOn(row -> row.getSection().equals("stage sum"))
        .isNotEmpty()
        .allMatch(row -> row.hasFirst() && !row.hasSecond());
  }

  @Test
  void aDifferenceSetsStagesAndCountersSideBySide() throws IOException {
    Difference difference =
        Differences.of(
            new Rehearsal(stage("map", 4)).workersOn("a", "b").finish(attempt -> 5).job(),
            new Rehearsal(stage("map", 6)).workersOn("a", "b").finish(attempt -> 7).job());

    assertThat(difference.getRowsList())
        .map(
            row ->
                row.getSection()
                    + ", "
                    + row.getName()
                    + ": "
                    + row.getFirst()
                    + " "
                    + row.getSecond())
        .contains(
            "critical path, whole job: 10000 21000",
            "stage map, median task: 5000 7000",
            "stage map, all attempts: 20000 42000",
            "counters of tasks, index: 6 15");
  }
}
