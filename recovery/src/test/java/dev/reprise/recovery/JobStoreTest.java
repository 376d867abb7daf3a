package dev.reprise.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.reprise.events.EventCursor;
import dev.reprise.proto.AttemptFailed;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptProgressed;
import dev.reprise.proto.AttemptStarted;
import dev.reprise.proto.AttemptSucceeded;
import dev.reprise.proto.CounterName;
import dev.reprise.proto.CounterValues;
import dev.reprise.proto.CountersDeclared;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobFinished;
import dev.reprise.proto.JobReset;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.JobState;
import dev.reprise.proto.JobSubmitted;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.TaskId;
import dev.reprise.proto.TaskReopened;
import dev.reprise.proto.api.AttemptInfo;
import dev.reprise.proto.api.AttemptPage;
import dev.reprise.proto.api.CounterInfo;
import dev.reprise.proto.api.ExceptionInfo;
import dev.reprise.proto.api.ExceptionPage;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JobStoreTest {
  @TempDir Path folder;
  private JobStore store;

  /** One job's events, from position 1 and time 1. */
  private static final class Story {
    final String job;
    final List<Event> events = new ArrayList<>();

    Story(String job) {
      this.job = job;
      add(
          Event.newBuilder()
              .setJobSubmitted(
                  JobSubmitted.newBuilder()
                      .setSpec(
                          JobSpec.newBuilder()
                              .setId(job)
                              .addStages(StageSpec.newBuilder().setName("split"))
                              .addStages(StageSpec.newBuilder().setName("merge")))));
      add(
          Event.newBuilder()
              .setCountersDeclared(
                  CountersDeclared.newBuilder()
                      .setJob(job)
                      .addNames(CounterName.newBuilder().setGroup("io").setName("rows"))));
    }

    Story add(Event.Builder event) {
      events.add(event.setPosition(events.size() + 1).setTime(events.size() + 1).build());
      return this;
    }

    AttemptId id(String name) {
      return AttemptNames.parse(job, name);
    }

    Story start(String name) {
      return add(
          Event.newBuilder().setAttemptStarted(AttemptStarted.newBuilder().setAttempt(id(name))));
    }

    Story advance(String name, float progress, long rows) {
      return start(name)
          .add(
              Event.newBuilder()
                  .setAttemptProgressed(
                      AttemptProgressed.newBuilder()
                          .setAttempt(id(name))
                          .setProgress(progress)
                          .setCounters(CounterValues.newBuilder().addIds(0).addValues(rows))));
    }

    Story succeed(String name, long rows) {
      return start(name)
          .add(
              Event.newBuilder()
                  .setAttemptSucceeded(
                      AttemptSucceeded.newBuilder()
                          .setAttempt(id(name))
                          .setCounters(CounterValues.newBuilder().addIds(0).addValues(rows))));
    }

    Story fail(String name, String reason) {
      return advance(name, 0.5f, 1_000)
          .add(
              Event.newBuilder()
                  .setAttemptFailed(
                      AttemptFailed.newBuilder().setAttempt(id(name)).setReason(reason)));
    }

    Story loseOutput(int task) {
      return add(
          Event.newBuilder()
              .setTaskReopened(
                  TaskReopened.newBuilder()
                      .setTask(TaskId.newBuilder().setJob(job).setStage("split").setTask(task))
                      .setReason("unreadable")
                      .setCountsAsFailure(true)));
    }

    Story finish() {
      return add(Event.newBuilder().setJobFinished(JobFinished.newBuilder().setJob(job)));
    }
  }

  @BeforeEach
  void open() throws IOException {
    store = JobStore.open(folder);
  }

  @AfterEach
  void close() {
    store.close();
  }

  private JobRows fill(Story story) throws IOException {
    JobRows rows = store.rowsOf(story.job, 1, 1, 1);
    rows.fill(EventCursor.of(story.events.stream()), story.events.size());
    return rows;
  }

  private static long total(JobRows rows, AttemptId... running) throws IOException {
    return rows.counters(List.of(running)).getTotalsList().stream()
        .mapToLong(CounterInfo::getValue)
        .sum();
  }

  @Test
  void aTaskCountsOnceByItsLatestSuccessOrElseByItsFurthestRunningAttempt() throws IOException {
    Story story = new Story("job").fail("split.0.0", "disk full").succeed("split.0.1", 1);
    assertThat(total(fill(story))).isEqualTo(1);

    story.loseOutput(0).succeed("split.0.2", 2).advance("split.0.3", 0.9f, 500);
    story.advance("merge.0.0", 0.2f, 300).advance("merge.0.1", 0.6f, 40);
    JobRows rows = fill(story);

    assertThat(total(rows, story.id("split.0.3"), story.id("merge.0.0"), story.id("merge.0.1")))
        .isEqualTo(42);
    assertThat(rows.exceptions(0, 10).getExceptionsList())
        .extracting(ExceptionInfo::getAttempt, ExceptionInfo::getReason)
        .containsExactly(tuple("split.0.0", "disk full"), tuple("split.0.1", "unreadable"));
    assertThat(rows.attempts("", JobState.FAILED, null, 10).getAttemptsList())
        .extracting(AttemptInfo::getName)
        .containsExactly("split.0.0", "split.0.1");
  }

  @Test
  void aJobThatBeginsAgainCountsNothingFromBefore() throws IOException {
    Story story = new Story("job").succeed("split.0.0", 5).succeed("split.1.0", 7);
    story.add(Event.newBuilder().setJobReset(JobReset.newBuilder().setJob("job")));
    JobRows rows = fill(story.succeed("split.0.1", 3));

    assertThat(total(rows)).isEqualTo(3);
    assertThat(rows.attempts("", null, null, 10).getAttemptsList())
        .extracting(AttemptInfo::getState)
        .containsExactly(JobState.KILLED, JobState.SUCCEEDED, JobState.KILLED);
  }

  @Test
  void pagesGoByStageAndTaskAndEndEarlyWhenLarge() throws IOException {
    Story story = new Story("job").succeed("merge.0.0", 1).succeed("split.256.0", 1);
    String longReason = "x".repeat(JobRows.PAGE_BYTES);
    JobRows rows =
        fill(
            story
                .fail("split.2.0", "short")
                .fail("split.300.0", longReason)
                .fail("merge.1.0", "last"));

    AttemptPage first = rows.attempts("", null, null, 2);
    AttemptPage second = rows.attempts("", null, story.id(first.getNext()), 2);
    ExceptionPage exceptions = rows.exceptions(0, 10);

    assertThat(first.getAttemptsList())
        .extracting(AttemptInfo::getName)
        .containsExactly("split.2.0", "split.256.0");
    assertThat(second.getAttemptsList())
        .extracting(AttemptInfo::getName)
        .containsExactly("split.300.0");
    assertThat(rows.attempts("merge", null, story.id(second.getNext()), 2))
        .extracting(AttemptPage::getAttemptsCount, AttemptPage::getNext)
        .containsExactly(2, "");
    assertThat(rows.exceptions(Long.parseLong(exceptions.getNext()), 10).getExceptionsList())
        .extracting(ExceptionInfo::getReason)
        .containsExactly("last");
  }

  @Test
  void theNextMasterKeepsOnlyFinishedJobsAndOnlyIfTheyAreTheSame() throws IOException {
    for (String job : List.of("a", "a-b", "a0")) {
      fill(new Story(job).succeed("split.0.0", 9).finish());
    }
    fill(new Story("running").succeed("split.0.0", 9));
    store.close();
    store = JobStore.open(folder);

    assertThat(store.jobs()).containsExactlyInAnyOrder("a", "a-b", "a0", "running");
    assertThat(total(store.rowsOf("running", 1, 1, 2))).isZero();
    assertThat(total(store.rowsOf("a", 77, 1, 2))).isZero();
    assertThat(total(store.rowsOf("a-b", 1, 1, 2))).isEqualTo(9);
    assertThat(store.jobs()).containsExactlyInAnyOrder("a-b", "a0");
  }

  @Test
  void anotherJobsHistoryUnderTheSameNameIsRefused() throws IOException {
    JobRows rows = store.rowsOf("job", 1, 99, 1);

    assertThatThrownBy(() -> rows.fill(EventCursor.of(new Story("job").events.stream()), 2))
        .hasMessage("the history of job is another job's of that id");
  }

  @Test
  void aStoreThatCannotBeReadStartsEmpty() throws IOException {
    fill(new Story("job").finish());
    store.close();
    Files.writeString(JobStore.pathIn(folder).resolve("CURRENT"), "damaged");
    store = JobStore.open(folder);

    assertThat(store.jobs()).isEmpty();
  }

  @Test
  void droppingAJobGivesItsSpaceBack() throws IOException {
    fill(new Story("kept").succeed("split.0.0", 9).finish());
    long before = tableBytes();
    Story story = new Story("large");
    for (int task = 0; task < 10_000; task++) {
      story.succeed("split." + task + ".0", task);
    }
    assertThat(total(fill(story.finish()))).isEqualTo(49_995_000);
    assertThat(tableBytes()).isGreaterThan(before + 100_000);

    store.drop("large");

    assertThat(tableBytes()).isLessThan(before + 1_000);
    assertThat(store.jobs()).containsExactly("kept");
  }

  private long tableBytes() {
    return Stream.of(JobStore.pathIn(folder).toFile().listFiles())
        .filter(file -> file.getName().endsWith(".sst"))
        .mapToLong(File::length)
        .sum();
  }
}
