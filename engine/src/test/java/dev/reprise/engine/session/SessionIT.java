package dev.reprise.engine.session;

import static dev.reprise.engine.master.MasterLoop.Setting.SESSION_SNAPSHOT_INTERVAL;
import static dev.reprise.engine.session.RunningSession.blob;
import static dev.reprise.engine.session.RunningSession.quickJob;
import static dev.reprise.engine.session.RunningSession.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.Services;
import dev.reprise.engine.blob.Blobs;
import dev.reprise.engine.client.JobReplica;
import dev.reprise.engine.master.Master;
import dev.reprise.proto.Command;
import dev.reprise.proto.CountNodes;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobFile;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.JobState;
import dev.reprise.proto.JobSummary;
import dev.reprise.proto.KillJob;
import dev.reprise.recovery.History;
import dev.reprise.recovery.TrimmedException;
import dev.reprise.state.State;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
class SessionIT {
  private static final String CONTENT = "the content of a jar";
  private static final String READS_FILE = "grep -q 'content of a jar' $REPRISE_FILES/job.jar";

  /** Shared, because the native library is unpacked into the first store's folder. */
  @TempDir static Path stores;

  @TempDir Path folder;
  private RunningSession running;
  private String hash;

  @BeforeEach
  void prepare() throws IOException {
    running = new RunningSession(folder, stores.resolve(folder.getFileName()));
    hash = Blobs.hashOf(blob(CONTENT));
  }

  @AfterEach
  void stop() {
    running.close();
  }

  private void submit(JobSpec.Builder job) throws IOException {
    running.client.submit(job.build(), Map.of(hash, blob(CONTENT)));
  }

  private JobSpec.Builder jobWithFile(String id, int tasks) {
    return running
        .gatedJob(id, tasks, READS_FILE)
        .addFiles(JobFile.newBuilder().setName("job.jar").setBlob(hash));
  }

  private JobState outcome(String job) throws IOException {
    return running.outcome(job).read(JobReplica.View::state);
  }

  private List<String> knownJobs() throws IOException {
    return running.client.jobs().getJobsList().stream().map(JobSummary::getId).toList();
  }

  @Test
  void jobsRunSideBySideAndOnesFailureHarmsNoOther() throws IOException {
    running.start();
    submit(running.gatedJob("good", 1, "true"));
    submit(running.gatedJob("bad", 1, "echo no such record >&2; exit 3"));
    until("both run", () -> running.starts().size() == 2);
    submit(quickJob("later", 5));

    running.open("bad");

    assertThat(running.outcome("bad").read(JobReplica.View::reason)).contains("no such record");
    assertThat(outcome("bad")).isEqualTo(JobState.FAILED);
    assertThat(outcome("later")).isEqualTo(JobState.SUCCEEDED);
    running.open("good");
    assertThat(outcome("good")).isEqualTo(JobState.SUCCEEDED);
    assertThat(running.starts()).containsExactlyInAnyOrder("good/0", "bad/0");
  }

  @Test
  void aRepeatedSubmissionIsTheSameJobWheneverItComes() throws IOException {
    running.start();
    JobSpec job = running.gatedJob("once", 1, "true").build();
    List<Future<Boolean>> submissions = new ArrayList<>();
    for (int count = 0; count < 8; count++) {
      submissions.add(
          Services.inBackground("submit", () -> running.session.dispatcher().submit(job)));
    }
    assertThat(submissions).map(Services::await).containsOnlyOnce(true);
    until("it runs", () -> !running.starts().isEmpty());

    assertThat(running.start().dispatcher().submit(job)).isFalse();
    running.open("once");
    assertThat(outcome("once")).isEqualTo(JobState.SUCCEEDED);
    submit(running.gatedJob("once", 5, "false"));
    assertThat(running.start().dispatcher().submit(job)).isFalse();

    assertThat(outcome("once")).isEqualTo(JobState.SUCCEEDED);
    assertThat(running.starts()).containsExactly("once/0");
  }

  @Test
  void ofTenJobsWithOneJarNineSucceedWhenOneIsKilled() throws IOException {
    running.unusedBlobTime = Duration.ofSeconds(2);
    running.start();
    List<Future<String>> submissions = new ArrayList<>();
    for (int index = 0; index < 10; index++) {
      String id = "job" + index;
      submissions.add(
          Services.inBackground(
              "submit",
              () -> {
                submit(jobWithFile(id, 1));
                return id;
              }));
    }
    List<String> jobs = new ArrayList<>();
    for (Future<String> submission : submissions) {
      jobs.add(Services.await(submission));
    }
    until("two run", () -> running.starts().size() == 2);
    String victim = running.starts().get(0).replace("/0", "");
    jobs.remove(victim);

    running.client.kill(KillJob.newBuilder().setJob(victim).setReason("on purpose").build());
    assertThat(outcome(victim)).isEqualTo(JobState.KILLED);
    // It has then been unused for longer than the jar has been without the killed job.
    running.session.blobs().begin(Blobs.hashOf(blob(""))).finish();
    until("an unused blob is removed", () -> running.blobs.list().equals(List.of(hash)));

    for (String job : jobs) {
      running.open(job);
    }
    for (String job : jobs) {
      assertThat(outcome(job)).isEqualTo(JobState.SUCCEEDED);
    }
    until("the jar is removed", () -> running.blobs.list().isEmpty());
  }

  @Test
  void aBlobIsVerifiedSurvivesARestartAndIsFetchedOncePerNode() throws IOException {
    running.start();
    assertThatThrownBy(
            () ->
                running.client.submit(jobWithFile("first", 4).build(), Map.of(hash, blob("other"))))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("has other content");
    assertThat(running.blobs.list()).isEmpty();
    assertThat(knownJobs()).isEmpty();
    submit(running.gatedJob("blocker", 2, "true"));
    until("every worker is busy", () -> running.starts().size() == 2);
    submit(jobWithFile("first", 4));

    running.start();
    for (String job : List.of("blocker", "first", "second")) {
      running.open(job);
    }

    assertThat(outcome("first")).isEqualTo(JobState.SUCCEEDED);
    running.client.submit(jobWithFile("second", 4).build(), Map.of());
    assertThat(outcome("second")).isEqualTo(JobState.SUCCEEDED);
    assertThat(running.blobReads).hasValue(1);
    assertThat(running.starts()).hasSize(10).doesNotHaveDuplicates();
  }

  @Test
  void aBlobThatIsDamagedInTheStoreFailsItsJob() throws IOException {
    running.start();
    submit(running.gatedJob("blocker", 2, "true"));
    until("every worker is busy", () -> running.starts().size() == 2);
    submit(jobWithFile("victim", 1));
    Files.writeString(running.blobs.path().resolve(hash), CONTENT + ", and more");

    running.open("victim");
    running.open("blocker");

    assertThat(running.outcome("victim").read(JobReplica.View::reason))
        .contains("the blob " + hash + " has other content");
  }

  @Test
  void onlyTheLatestFinishedJobsAndTheirHistoriesAreRetained() throws IOException {
    running.retainedJobs = 2;
    running.start();
    for (String job : List.of("a", "b", "c", "d")) {
      submit(quickJob(job, 1));
      assertThat(outcome(job)).isEqualTo(JobState.SUCCEEDED);
    }
    until("two are forgotten", () -> knownJobs().equals(List.of("c", "d")));

    running.start();

    assertThat(running.histories.list()).containsExactlyInAnyOrder("c.events", "d.events");
    assertThat(outcome("c")).isEqualTo(JobState.SUCCEEDED);
    assertThatThrownBy(() -> outcome("a")).hasMessage("the session knows no job a");
  }

  @Test
  void theJournalIsTrimmedButNotPastAJobThatStillRuns() throws IOException {
    running.minWorkers = 2;
    running.start();
    submit(quickJob("early", 2));
    submit(quickJob("mislaid", 2));
    fillJournal(0);
    submit(running.gatedJob("long", 1, "true"));
    until("it runs", () -> !running.starts().isEmpty());
    running.start();
    fillJournal(1);
    long heldAt = base();
    assertThat(heldAt).isPositive();

    running.open("long");
    assertThat(outcome("long")).isEqualTo(JobState.SUCCEEDED);
    fillJournal(0);

    assertThat(base()).isGreaterThan(heldAt + 4_000);
    assertThat(running.state.journal().list()).hasSizeLessThan(12);
    assertThat(running.starts()).containsExactly("long/0");
    try (History own = History.ofFile(running.histories, "long.events")) {
      assertThat(own.replay(own.startingState(), Long.MAX_VALUE).job("long").state())
          .isEqualTo(JobState.SUCCEEDED);
    }
    assertThat(running.session.master().eventsAfter(base()).map(Event::getPosition).blockFirst())
        .isEqualTo(base() + 1);
    assertThatThrownBy(() -> running.session.master().eventsAfter(0).blockFirst())
        .hasCauseInstanceOf(TrimmedException.class);
    assertThat(outcome("early")).isEqualTo(JobState.SUCCEEDED);
    running.histories.delete("mislaid.events");
    assertThatThrownBy(() -> outcome("mislaid"))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("no longer kept");
  }

  /** Enough events for three snapshots, once all jobs but so many have been released. */
  private void fillJournal(int jobsInHand) throws IOException {
    Master master = running.session.master();
    until(
        "the finished jobs are released",
        () ->
            Services.await(
                master.inspect(
                    state ->
                        state.jobs().stream().filter(job -> !job.isReleased()).count()
                            == jobsInHand)));
    for (int nodes = 1; nodes <= 3 * SESSION_SNAPSHOT_INTERVAL; nodes++) {
      var unused =
          master.ask(Command.newBuilder().setCountNodes(CountNodes.newBuilder().setNodes(nodes)));
    }
    Services.await(master.inspect(State::position));
  }

  @Test
  @Tag("soak")
  void theJournalAndTheStoreLevelOffWithinAFewHundredJobs() throws IOException {
    running.retainedJobs = 20;
    running.start();
    long[] peaks = new long[5];
    for (int job = 0; job < 1_000; job++) {
      submit(quickJob("job" + job, 12));
      assertThat(outcome("job" + job)).isEqualTo(JobState.SUCCEEDED);
      if (job % 20 == 0) {
        // Or the journal would also hold as many more jobs as end between two rounds of tidying.
        until("all are released", () -> !running.session.dispatcher().hasJobs());
      }
      long bytes =
          bytesIn(running.state.journal().path())
              + bytesIn(stores.resolve(folder.getFileName()).resolve("db"));
      peaks[job / 200] = Math.max(peaks[job / 200], bytes);
    }

    System.out.println("Most bytes in each 200 jobs: " + Arrays.toString(peaks));
    // A trimming that is seen half-way has old and new files side by side.
    assertThat(peaks[4]).isLessThan(peaks[0] * 3 / 2);
  }

  private static long bytesIn(Path folder) {
    File[] files = folder.toFile().listFiles();
    return files == null ? 0 : Stream.of(files).mapToLong(File::length).sum();
  }

  private long base() throws IOException {
    try (History journal = History.ofJournal(running.state.journal())) {
      return journal.start();
    }
  }

  @Test
  void aJobSubmittedAtTheInstantOfTheIdleTimeoutRunsOrIsRefusedAtOnce() throws IOException {
    running.idleTimeout = Duration.ofNanos(1);
    int refused = 0;
    int accepted = 0;
    for (int round = 0; round < 8 || refused == 0 || accepted == 0; round++) {
      // The session's first look at the time comes as it starts, and races with this thread.
      Session session = running.start();
      LockSupport.parkNanos(round % 2 == 0 ? 0 : 1_000_000L * round);
      String id = "job" + round;
      try {
        session.dispatcher().submit(quickJob(id, 1).build());
        accepted++;
        assertThat(outcome(id)).isEqualTo(JobState.SUCCEEDED);
      } catch (RefusedException e) {
        refused++;
        assertThat(e).hasMessageStartingWith("the session is ending, because it has had no job");
        assertThat(knownJobs()).doesNotContain(id);
      }
      assertThat(Services.await(session.ended())).startsWith("it has had no job");
    }
  }
}
