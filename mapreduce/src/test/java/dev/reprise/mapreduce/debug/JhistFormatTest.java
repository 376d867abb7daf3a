package dev.reprise.mapreduce.debug;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.events.speculation.PeerPolicy;
import dev.reprise.proto.AttemptCounts;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobState;
import dev.reprise.proto.StageSummary;
import dev.reprise.proto.debug.CounterTotal;
import dev.reprise.proto.debug.Explanation;
import dev.reprise.proto.debug.Finding;
import dev.reprise.proto.debug.Finding.Cause;
import dev.reprise.proto.debug.JobMoment;
import dev.reprise.proto.debug.Phase;
import dev.reprise.proto.debug.WhatIf;
import dev.reprise.recovery.LocalFolder;
import dev.reprise.recovery.debug.Explainer;
import dev.reprise.recovery.debug.JobView;
import dev.reprise.recovery.debug.Recording;
import dev.reprise.recovery.source.HistorySource;
import dev.reprise.recovery.source.HistorySources;
import dev.reprise.recovery.whatif.Rerun;
import dev.reprise.state.State;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.jobhistory.AMStartedEvent;
import org.apache.hadoop.mapreduce.jobhistory.HistoryEvent;
import org.apache.hadoop.mapreduce.jobhistory.JobFinishedEvent;
import org.apache.hadoop.mapreduce.jobhistory.JobInitedEvent;
import org.apache.hadoop.mapreduce.jobhistory.JobSubmittedEvent;
import org.apache.hadoop.mapreduce.jobhistory.JobUnsuccessfulCompletionEvent;
import org.apache.hadoop.mapreduce.jobhistory.MapAttemptFinishedEvent;
import org.apache.hadoop.mapreduce.jobhistory.ReduceAttemptFinishedEvent;
import org.apache.hadoop.mapreduce.jobhistory.RepriseHistoryFormat;
import org.apache.hadoop.mapreduce.jobhistory.TaskAttemptStartedEvent;
import org.apache.hadoop.mapreduce.jobhistory.TaskAttemptUnsuccessfulCompletionEvent;
import org.apache.hadoop.mapreduce.jobhistory.TaskFailedEvent;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The files come from Hadoop's own writer. Times are seconds since the submission. */
class JhistFormatTest {
  private static final JobID JOB = JobID.forName("job_1700000000000_0001");

  private final List<HistoryEvent> events = new ArrayList<>();
  private final Counters counters = new Counters();
  private int containers;

  @TempDir Path folder;

  private static long at(int seconds) {
    return 1_700_000_000_000L + 1_000L * seconds;
  }

  private ContainerId container() {
    return ContainerId.fromString("container_1700000000000_0001_01_" + ++containers);
  }

  private static TaskAttemptID id(String attempt) {
    return TaskAttemptID.forName("attempt_1700000000000_0001_" + attempt);
  }

  private void master(int start) {
    ContainerId container = container();
    events.add(
        new AMStartedEvent(
            container.getApplicationAttemptId(), at(start), container, "node", 1, 2, at(0)));
  }

  private void submit(int maps, int reduces) {
    master(1);
    events.add(new JobSubmittedEvent(JOB, "naïve", "user", at(0), "job.xml", Map.of(), "default"));
    events.add(new JobInitedEvent(JOB, at(2), maps, reduces, "INITED", false));
  }

  private void start(String attempt, int start) {
    events.add(
        new TaskAttemptStartedEvent(
            id(attempt), id(attempt).getTaskType(), at(start), "node", 1, 2, container(), "", ""));
  }

  private void map(String attempt, int start, int end) {
    start(attempt, start);
    events.add(
        new MapAttemptFinishedEvent(
            id(attempt),
            TaskType.MAP,
            "SUCCEEDED",
            at(end),
            at(end),
            "node",
            1,
            "",
            "",
            counters,
            null));
  }

  private void giveUp(String attempt, String verdict, int end, String error) {
    events.add(
        new TaskAttemptUnsuccessfulCompletionEvent(
            id(attempt), id(attempt).getTaskType(), verdict, at(end), "node", error));
  }

  private void succeed(int end) {
    events.add(new JobFinishedEvent(JOB, at(end), 0, 0, 0, 0, 0, 0, counters, counters, counters));
  }

  private void stop(String verdict, int end, String diagnostics) {
    events.add(
        new JobUnsuccessfulCompletionEvent(
            JOB, at(end), 0, 0, 0, 0, 0, 0, verdict, List.of(diagnostics)));
  }

  /** With a twin, a late twin, lost output, a failure, a second master and a reducer. */
  private void eventfulJob() {
    counters.findCounter(TaskCounter.MAP_INPUT_RECORDS).setValue(10);
    counters.findCounter(TaskCounter.MAP_PHYSICAL_MEMORY_BYTES_MAX).setValue(500);
    submit(4, 1);
    master(50);
    start("m_0_0", 3);
    map("m_0_1", 20, 30);
    giveUp("m_0_0", "KILLED", 31, "Speculation: another attempt succeeded first!");
    map("m_1_0", 3, 13);
    start("m_1_1", 14);
    giveUp("m_1_1", "KILLED", 15, "Speculation: another attempt succeeded first!");
    map("m_2_0", 3, 13);
    giveUp("m_2_0", "FAILED", 13, "Too many fetch failures");
    map("m_2_1000", 51, 61);
    start("m_3_0", 3);
    giveUp("m_3_0", "FAILED", 5, "Error: flaky");
    map("m_3_1", 6, 16);
    giveUp("r_0_0", "KILLED", 20, "it never had a container");
    start("r_0_1000", 52);
    events.add(
        new ReduceAttemptFinishedEvent(
            id("r_0_1000"),
            TaskType.REDUCE,
            "SUCCEEDED",
            at(64),
            at(65),
            at(70),
            "node",
            1,
            "",
            "",
            new Counters(),
            null));
    succeed(71);
  }

  private byte[] bytes(boolean asJson) throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    RepriseHistoryFormat.write(events.stream(), new FSDataOutputStream(file, null), asJson);
    return file.toByteArray();
  }

  private HistorySource open(byte[] bytes) throws IOException {
    Files.write(folder.resolve("job.jhist"), bytes);
    return HistorySources.ofFile(new LocalFolder(folder), "job.jhist");
  }

  private Explanation explain() throws IOException {
    return Explainer.explain(Recording.of(open(bytes(false))).jobs().get(0));
  }

  private static List<Event> read(byte[] bytes) throws IOException {
    return new JhistFormat().read(new ByteArrayInputStream(bytes));
  }

  @Test
  void anEventfulJobReplaysWithItsAttemptsCountersAndRestart() throws IOException {
    eventfulJob();

    JobMoment job = Recording.of(open(bytes(false))).momentAt(1_000, "").getJob();

    assertThat(job.getSummary().getState()).isEqualTo(JobState.SUCCEEDED);
    assertThat(job.getSummary().getName()).isEqualTo("naïve");
    assertThat(job.getSummary().getMasterRestarts()).isEqualTo(1);
    assertThat(job.getSummary().getStagesList())
        .extracting(StageSummary::getSucceeded)
        .containsExactly(4, 1);
    assertThat(job.getSummary().getAttempts())
        .isEqualTo(AttemptCounts.newBuilder().setSucceeded(6).setFailed(1).setKilled(2).build());
    assertThat(job.getCountersList()).extracting(CounterTotal::getValue).containsExactly(40L, 500L);
    assertThat(read(bytes(false)))
        .filteredOn(Event::hasAttemptStarted)
        .extracting(event -> event.getAttemptStarted().getReason().name())
        .filteredOn(reason -> !reason.equals("FIRST"))
        .containsExactly("RETRY", "TWIN", "TWIN", "OUTPUT_LOST");
    assertThat(explain().getPhases(Phase.SHUFFLE_VALUE).getMillis()).isEqualTo(4_000);
    assertThat(explain().getLimitsList()).isNotEmpty();
  }

  @Test
  void jsonGivesTheSameEventsHoweverAnEditorHasSavedIt() throws IOException {
    eventfulJob();
    String json = new String(bytes(true), UTF_8);

    for (String saved : List.of(json, "\uFEFF" + json.replace("\n", "\r\n"), json.strip())) {
      assertThat(new JhistFormat().recognises(saved.substring(0, 20).getBytes(UTF_8))).isTrue();
      assertThat(read(saved.getBytes(UTF_8))).isEqualTo(read(bytes(false)));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFileThatIsCutAnywhereAfterItsSubmissionIsAnUnfinishedJob(boolean asJson)
      throws IOException {
    submit(4, 1);
    int submitted = bytes(asJson).length;
    events.clear();
    eventfulJob();
    byte[] whole = bytes(asJson);

    for (int length = submitted; length < whole.length - 2; length += asJson ? 211 : 61) {
      State state = new State();
      read(Arrays.copyOf(whole, length)).forEach(state::apply);
      assertThat(state.job(JOB.toString()).isFinished()).as("at %d bytes", length).isFalse();
    }
  }

  @Test
  void damageNamesTheFileAndHowFarItIsWhole() throws IOException {
    eventfulJob();
    String json = new String(bytes(true), UTF_8);

    assertThatThrownBy(
            () -> open(json.replace("\"totalMaps\":4", "\"totalMaps\":?").getBytes(UTF_8)))
        .hasMessageContaining("job.jhist: this .jhist file is damaged after 2 events");
    assertThatThrownBy(
            () -> open(json.replace("\"totalMaps\":4", "\"totalMaps\":2000000000").getBytes(UTF_8)))
        .hasMessageContaining("the limit is");
    assertThatThrownBy(() -> open("Avro-Binary\n{".getBytes(UTF_8)))
        .hasMessageContaining("no whole header");
  }

  @Test
  void anOldVersionIsReadByItsOwnSchema() throws IOException {
    String file =
        """
        Avro-Json
        {'type':'record','name':'Event','fields':[{'name':'type','type':'string'},{'name':'event','type':[\
        {'type':'record','name':'S','fields':[{'name':'jobid','type':'string'},{'name':'submitTime','type':'long'}]},\
        {'type':'record','name':'E','fields':[{'name':'finishTime','type':'long'}]}]}]}
        {'type':'JOB_SUBMITTED','event':{'S':{'jobid':'job_1_0001','submitTime':1000}}}
         {'type':'JOB_KILLED','event':{'E':{'finishTime':4000}}}
        """;

    JobView job = Recording.of(open(file.replace('\'', '"').getBytes(UTF_8))).jobs().get(0);

    assertThat(job.summary().getState()).isEqualTo(JobState.KILLED);
    assertThat(job.millis()).isEqualTo(3_000);
  }

  @Test
  void aTaskThatRanOutOfMemoryIsTheRootCauseAndItsSettingIsNamed() throws IOException {
    submit(2, 0);
    start("m_0_0", 3);
    start("m_1_0", 3);
    giveUp("m_1_0", "FAILED", 9, "Error: Java heap space");
    events.add(
        new TaskFailedEvent(
            id("m_1_0").getTaskID(), at(9), TaskType.MAP, "", "FAILED", id("m_1_0")));
    stop("FAILED", 10, "Task failed task_1700000000000_0001_m_000001");

    Finding first = explain().getFindings(0);

    assertThat(first.getTitle()).isEqualTo("map 1 ran out of memory");
    assertThat(first.getAdvice()).contains("mapreduce.map.memory.mb");
  }

  @Test
  void aTaskThatRanOutOfMemoryOnlyOnceGetsTheSameAdvice() throws IOException {
    submit(1, 0);
    start("m_0_0", 1);
    giveUp("m_0_0", "FAILED", 30, "Error: Java heap space");
    map("m_0_1", 31, 35);
    succeed(35);

    Finding first = explain().getFindings(0);

    assertThat(first.getCause()).isEqualTo(Cause.FLAKY_TASK);
    assertThat(first.getAdvice()).contains("mapreduce.map.memory.mb");
  }

  @Test
  void aJobThatFailsAfterAllItsTasksFailedToCommit() throws IOException {
    submit(1, 0);
    map("m_0_0", 3, 8);
    stop("FAILED", 10, "Job commit failed: java.io.IOException: no room");

    assertThat(explain().getFindings(0).getCause()).isEqualTo(Cause.FAILING_COMMIT);
    assertThat(explain().getFindings(0).getDetail()).endsWith("no room");
  }

  @Test
  void countersShowGarbageCollectionAndSpills() throws IOException {
    counters.findCounter(TaskCounter.GC_TIME_MILLIS).setValue(40_000);
    counters.findCounter(TaskCounter.MAP_OUTPUT_RECORDS).setValue(1_000);
    counters.findCounter(TaskCounter.SPILLED_RECORDS).setValue(3_000);
    submit(1, 0);
    map("m_0_0", 2, 102);
    succeed(102);

    assertThat(explain().getFindingsList())
        .satisfiesExactly(
            first -> assertThat(first.getDetail()).startsWith("40% of its tasks' time"),
            second -> assertThat(second.getAdvice()).contains("mapreduce.task.io.sort.mb"));
  }

  @Test
  void whatIfTakesProgressToHaveBeenEvenAndSaysSo() throws IOException {
    submit(4, 0);
    IntStream.range(0, 4).forEach(task -> map("m_" + task + "_0", 3, task == 2 ? 203 : 23));
    succeed(203);

    WhatIf result =
        Rerun.of(
            open(bytes(false)),
            JOB.toString(),
            recorded -> recorded.toBuilder().setPolicy(PeerPolicy.NAME).build());

    assertThat(result.getChangesList())
        .extracting(change -> change.getReplayed().getAttempt().getTask())
        .containsExactly(2);
    assertThat(result.getEstimatedMillisSaved()).isBetween(160_000L, 180_000L);
    assertThat(result.getLimits(0)).contains("advanced evenly");
  }
}
