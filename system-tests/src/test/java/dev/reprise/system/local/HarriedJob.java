package dev.reprise.system.local;

import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reprise.system.Launched;
import dev.reprise.system.jobs.local.SlowMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Random;

/** One job of the soak: run under kills, and then checked. */
final class HarriedJob {
  private static final int MAPS = 10;
  private static final int REDUCES = 2;

  /** Setup and commit have four attempts, and no setting gives them more. */
  private static final int MAX_WORKER_KILLS = 3;

  private final Sandbox box;
  private final Random random;
  private final boolean killsWorkers;
  private int mastersKilled;
  private int workersKilled;

  HarriedJob(Sandbox box, Random random, boolean killsWorkers) {
    this.box = box;
    this.random = random;
    this.killsWorkers = killsWorkers;
  }

  int mastersKilled() {
    return mastersKilled;
  }

  int workersKilled() {
    return workersKilled;
  }

  /** Kills less often if the job ends first. */
  void run(int kills) throws IOException, InterruptedException {
    Launched master = submit();
    while (mastersKilled + workersKilled < kills) {
      awaitMoment(master, mastersKilled + workersKilled == kills - 1);
      if (!master.isAlive()) {
        break;
      }
      if (killsWorkers && workersKilled < MAX_WORKER_KILLS && random.nextInt(3) > 0) {
        killAWorker();
      } else {
        master.crash();
        mastersKilled++;
        master = wasAccepted() ? box.resume() : submit();
      }
    }
    master.expectExit(0);
    check();
  }

  private Launched submit() throws IOException {
    return box.probe(
        MAPS,
        REDUCES,
        Sandbox.mapper(SlowMapper.class),
        "-Dmapreduce.map.maxattempts=20",
        "-Dmapreduce.reduce.maxattempts=20");
  }

  /** The pauses are the randomness under test, and no way of waiting for something. */
  private void awaitMoment(Launched master, boolean isLast) throws InterruptedException {
    if (isLast && random.nextBoolean()) {
      until(
          "the job is about to end",
          () -> !master.isAlive() || box.gates.passages("reduce").size() >= REDUCES);
      Thread.sleep(random.nextInt(300));
    } else {
      // From a master's start-up to well into its work.
      Thread.sleep(200 + random.nextInt(2_300));
    }
  }

  private void killAWorker() {
    List<ProcessHandle> workers = box.workers();
    if (!workers.isEmpty() && workers.get(random.nextInt(workers.size())).destroyForcibly()) {
      workersKilled++;
    }
  }

  /** A job that its master had not yet journalled is the user's to submit again. */
  private boolean wasAccepted() throws IOException, InterruptedException {
    return Files.exists(box.out)
        || (Files.exists(box.segment(1)) && !box.reprise.replay(box.state).isEmpty());
  }

  private void check() throws IOException, InterruptedException {
    box.assertProbeSucceeded(MAPS);
    JsonNode job = box.job();
    assertThat(job.get("state").asText()).isEqualTo("SUCCEEDED");
    if (workersKilled == 0) {
      assertThat(box.gates.passages("map")).hasSize(MAPS);
      assertThat(box.gates.passages("reduce")).hasSize(REDUCES);
      // One may count as killed if its master died between journalling and sending its launch.
      assertThat(Attempts.of(job))
          .extracting(Attempts::succeeded, Attempts::failed)
          .containsExactly(MAPS + REDUCES, 0);
    }
  }
}
