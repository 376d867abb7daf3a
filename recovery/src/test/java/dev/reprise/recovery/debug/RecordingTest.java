package dev.reprise.recovery.debug;

import static dev.reprise.recovery.debug.Rehearsal.stage;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.events.EventCursor;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Command;
import dev.reprise.proto.Edge;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobState;
import dev.reprise.proto.StopAttempt;
import dev.reprise.proto.debug.CounterTotal;
import dev.reprise.proto.debug.PathStep;
import dev.reprise.proto.debug.PhaseTime;
import dev.reprise.proto.debug.Timeline;
import dev.reprise.recovery.source.HistorySource;
import dev.reprise.recovery.source.Point;
import dev.reprise.state.State;
import dev.reprise.state.Summaries;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordingTest {
  @ParameterizedTest
  @ValueSource(strings = {"version-1", "version-1-twins"})
  void aJumpGivesWhatAReplayGivesAtEveryPosition(String name) throws IOException {
    HistorySource history = Rehearsal.stored(name);
    Recording recording = Recording.of(history);
    State state = new State();
    try (EventCursor events = history.after(0)) {
      assertThat(recording.summaryAt(0)).isEqualTo(Summaries.of(state));
      for (Event event = events.next(); event != null; event = events.next()) {
        state.apply(event);
        assertThat(recording.summaryAt(state.position())).isEqualTo(Summaries.of(state));
      }
    }
    assertThat(state.position()).isEqualTo(recording.lastPosition()).isGreaterThan(300);
  }

  @ParameterizedTest
  @ValueSource(strings = {"version-1", "version-1-twins"})
  void theCriticalPathCoversTheJobsTimeAtEveryPosition(String name) throws IOException {
    Recording recording = Recording.of(Rehearsal.stored(name));
    for (long position = 1; position <= recording.lastPosition(); position++) {
      for (JobView job : recording.jobsAt(position)) {
        long reached = job.submitTime();
        for (PathStep step : Timelines.whole(job).getPathList()) {
          assertThat(step.getFrom()).isEqualTo(reached).isLessThan(step.getTo());
          reached = step.getTo();
        }
        assertThat(reached).isEqualTo(job.endTime());
        assertThat(
                Explainer.explain(job).getPhasesList().stream()
                    .mapToLong(PhaseTime::getMillis)
                    .sum())
            .isEqualTo(job.millis());
      }
    }
  }

  @Test
  void pointsNameTheSameEventsInAnIndexAsInAStream() throws IOException {
    Rehearsal history = new Rehearsal(stage("map", 6)).workersOn("a", "b").finish(attempt -> 2);
    Recording recording = Recording.of(history);
    long start = history.events.get(0).getTime();
    long atThree =
        history.events.stream().filter(event -> event.getTime() <= start + 3_000).count();

    for (String point :
        List.of("3s", "3.9S", "0m3s500ms", "2023-11-14T22:13:23Z", "2023-11-14 23:13:23+01:00")) {
      assertThat(recording.positionOf(Point.parse(point), 0)).as(point).isEqualTo(atThree);
      assertThat(Point.parse(point).positionIn(history)).as(point).isEqualTo(atThree);
    }
    assertThat(recording.positionOf(Point.parse("-2"), atThree)).isEqualTo(atThree - 2);
    assertThat(recording.positionOf(Point.parse("+3s"), 1)).isEqualTo(atThree);
    assertThat(recording.positionOf(Point.parse("-1h"), atThree)).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "soon", "1.5", "2023-11-14T22:13:23", "99999999999999999999", "+"})
  void anythingElseIsNoPoint(String text) {
    assertThatThrownBy(() -> Point.parse(text)).hasMessageContaining("'" + text + "' is not a");
  }

  @Test
  void countersAreThoseOfTheTasksThatHadSucceeded() throws IOException {
    Recording recording =
        Recording.of(new Rehearsal(stage("map", 6)).workersOn("a", "b").finish(attempt -> 2));

    assertThat(Stream.of("1s", "2s", "4s", "6s"))
        .map(point -> recording.momentAt(recording.positionOf(Point.parse(point), 0), ""))
        .map(
            moment ->
                moment.getJob().getCountersList().stream().mapToLong(CounterTotal::getValue).sum())
        .containsExactly(0L, 1L, 6L, 15L);
  }

  @Test
  void aTaskThatRanAgainCountsOnce() throws IOException {
    Rehearsal history =
        new Rehearsal(
                stage("map", 3),
                stage("reduce", 1)
                    .addInputs(Edge.newBuilder().setFrom("map").setReadsNodeData(true)))
            .workersOn("a")
            .run(4, attempt -> attempt.stage().name().equals("map") ? 1 : 100);
    AttemptId done =
        AttemptId.newBuilder().setJob(Rehearsal.JOB).setStage("map").setTask(2).build();
    history.decide(Command.newBuilder().setStopAttempt(StopAttempt.newBuilder().setAttempt(done)));
    history.workersOn("b").finish(attempt -> attempt.stage().name().equals("map") ? 1 : 10);

    assertThat(history.job().summary().getAttempts().getSucceeded()).isGreaterThan(4);
    assertThat(history.job().counters()).extracting(CounterTotal::getValue).containsExactly(3L);
  }

  @Test
  void catchingUpGivesWhatOpeningAgainGives() throws IOException {
    Rehearsal history = new Rehearsal(stage("map", 6)).workersOn("a", "b").run(3, attempt -> 2);
    Recording followed = Recording.of(history);
    history.finish(attempt -> 2);

    followed.catchUp();

    long end = history.events.size();
    assertThat(followed.momentAt(end, "")).isEqualTo(Recording.of(history).momentAt(end, ""));
    assertThat(followed.summaryAt(end).getJobs(0).getState()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void aJobBeyondTheLimitIsRefusedBeforeItIsApplied() {
    assertThatThrownBy(() -> Recording.of(new Rehearsal(stage("map", 2_000)), 1_000))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("1,000 tasks")
        .hasMessageContaining("reprise ui");
  }

  @Test
  void aCrowdedTimelineMergesItsBarsButKeepsAFailureApart() throws IOException {
    JobView job =
        new Rehearsal(stage("map", 4_000))
            .workersOn(IntStream.range(0, 200).mapToObj(node -> "n" + node).toArray(String[]::new))
            .finish(
                attempt -> attempt.id().getTask() == 777 && attempt.id().getNumber() == 0 ? -1 : 1)
            .job();

    Timeline all = Timelines.within(job, new Timelines.Window(0, Long.MAX_VALUE, 0, 199));
    Timeline part = Timelines.within(job, new Timelines.Window(0, Long.MAX_VALUE, 10, 19));

    assertThat(all.getBarsCount()).isLessThan(200);
    assertThat(all.getBarsList().stream().mapToInt(Timeline.Bar::getAttempts).sum())
        .isEqualTo(4_001);
    assertThat(all.getBarsList())
        .filteredOn(bar -> bar.getKind() == Timeline.Bar.Kind.FAILED)
        .extracting(bar -> bar.getAttempt().getTask())
        .containsExactly(777);
    assertThat(part.getBarsList())
        .hasSizeGreaterThan(150)
        .allMatch(bar -> bar.getAttempts() == 1 && bar.getSlot() >= 10 && bar.getSlot() <= 19);
  }
}
