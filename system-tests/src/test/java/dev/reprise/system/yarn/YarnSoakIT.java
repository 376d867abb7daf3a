package dev.reprise.system.yarn;

import static dev.reprise.system.Launched.isRunning;
import static dev.reprise.system.Launched.until;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Jobs under {@code kill -9} at random moments. The system properties {@code reprise.kills} and
 * {@code reprise.seed} set the number of kills and their plan; the timing is never quite the same.
 */
@Tag("soak")
class YarnSoakIT extends OnCluster {
  private static final int MAPS = 24;
  private static final int REDUCES = 3;
  private static final int KILLS_PER_JOB = 6;

  /** A job's setup and commit have four attempts, whatever its settings. */
  private static final int WORKER_KILLS_PER_JOB = 3;

  private final long seed = Long.getLong("reprise.seed", System.nanoTime());
  private final int wanted = Integer.getInteger("reprise.kills", 50);
  private int masterKills;
  private int workerKills;
  private int reruns;

  @Test
  void killsNeverChangeTheOutputAndThoseOfMastersRerunNothing() throws Exception {
    System.out.printf("Soak of %d kills with -Dreprise.seed=%d%n", wanted, seed);
    Random random = new Random(seed);
    long start = System.nanoTime();
    int jobs = 0;
    try {
      for (; masterKills + workerKills < wanted; jobs++) {
        runJob(new Random(random.nextLong()), jobs % 2 == 1);
      }
    } finally {
      System.out.printf(
          "Soak with seed %d: %d right jobs, %d masters and %d workers killed, %d reruns, %d s%n",
          seed,
          jobs,
          masterKills,
          workerKills,
          reruns,
          Duration.ofNanos(System.nanoTime() - start).toSeconds());
    }
  }

  private void runJob(Random random, boolean killsWorkers) throws Exception {
    Probe job =
        probe(MAPS, REDUCES)
            .submit(
                "-Dmapreduce.am.max-attempts=100",
                "-Dmapreduce.map.maxattempts=100",
                "-Dmapreduce.reduce.maxattempts=100");
    int workersBefore = workerKills;
    int kills = Math.min(KILLS_PER_JOB, wanted - masterKills - workerKills);
    for (int moment : IntStream.generate(() -> moment(random)).limit(kills).sorted().toArray()) {
      boolean ofWorker =
          killsWorkers
              && random.nextInt(3) > 0
              && workerKills - workersBefore < WORKER_KILLS_PER_JOB;
      kill(job, moment, ofWorker, random);
    }

    job.assertRightOutput();
    cluster.awaitIdle();
    reruns += passages(job) - MAPS - REDUCES;
    if (workerKills == workersBefore) {
      job.assertEachTaskRanOnce();
    }
  }

  /** A number of passages. The first and the last are favoured, being start-up and the ending. */
  private static int moment(Random random) {
    return switch (random.nextInt(5)) {
      case 0 -> 0;
      case 1 -> MAPS + REDUCES;
      default -> random.nextInt(MAPS + REDUCES);
    };
  }

  private void kill(Probe job, int moment, boolean ofWorker, Random random) throws Exception {
    // A moment that has passed finds the job or its next master starting, which takes longer.
    long delay = random.nextInt(passages(job) >= moment ? 2_000 : 300);
    int choice = random.nextInt(Integer.MAX_VALUE);
    until(
        "the job reaches passage " + moment,
        () ->
            !job.client.isAlive()
                || (passages(job) >= moment && !victims(job, ofWorker).isEmpty()));
    LockSupport.parkNanos(Duration.ofMillis(delay).toNanos());
    List<Yarn.Container> victims = victims(job, ofWorker);
    if (victims.isEmpty()) {
      return;
    }
    long pid = victims.get(choice % victims.size()).pid();
    if (ProcessHandle.of(pid).map(ProcessHandle::destroyForcibly).orElse(false)) {
      until("the victim is dead", () -> !isRunning(pid));
      workerKills += ofWorker ? 1 : 0;
      masterKills += ofWorker ? 0 : 1;
    }
  }

  private static List<Yarn.Container> victims(Probe job, boolean workers) {
    return workers ? job.application.workers() : job.application.masters();
  }

  private static int passages(Probe job) throws IOException {
    return job.gates.passages("map").size() + job.gates.passages("reduce").size();
  }
}
