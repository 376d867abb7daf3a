package dev.reprise.system.local;

import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills masters and workers at random moments. The system properties {@code reprise.kills} and
 * {@code reprise.seed} say how often and when, though the same seed meets a job at other points.
 */
@Tag("soak")
class KillSoakIT {
  private static final int KILLS_PER_JOB = 5;

  @Test
  void everyJobEndsRightWhateverIsKilled(@TempDir Path folder) throws Exception {
    int wanted = Integer.getInteger("reprise.kills", 60);
    long seed = Long.getLong("reprise.seed", System.nanoTime());
    System.out.println("Soak of " + wanted + " kills, with -Dreprise.seed=" + seed);
    Random random = new Random(seed);
    int jobs = 0;
    int masters = 0;
    int workers = 0;
    while (masters + workers < wanted) {
      try (Sandbox box = new Sandbox(folder.resolve("job-" + ++jobs))) {
        HarriedJob job = new HarriedJob(box, new Random(random.nextLong()), jobs % 2 == 0);
        job.run(Math.min(KILLS_PER_JOB, wanted - masters - workers));
        masters += job.mastersKilled();
        workers += job.workersKilled();
      }
    }
    System.out.printf(
        "Soak passed: %d jobs, %d masters and %d workers killed, seed %d%n",
        jobs, masters, workers, seed);
  }
}
