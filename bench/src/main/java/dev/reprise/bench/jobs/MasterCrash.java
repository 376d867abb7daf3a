package dev.reprise.bench.jobs;

import dev.reprise.bench.cluster.Child;
import dev.reprise.bench.cluster.Cluster;
import dev.reprise.bench.cluster.ResourceManager;
import dev.reprise.bench.support.Await;
import dev.reprise.bench.workload.MapStarts;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;

/** Kills a running job's ApplicationMaster, in the same way whichever engine it belongs to. */
record MasterCrash(Cluster cluster, MapStarts mapStarts) {
  /** Crashes the job's master in the second wave, and returns how long the whole job took. */
  Duration inflictOn(Child client) throws IOException, InterruptedException {
    boolean due = Await.until(() -> !client.isRunning() || isDue(), cluster.settings().timeLimit());
    if (!due || !client.isRunning()) {
      // If the job failed or hangs, that is the better explanation.
      client.await();
      throw client.failure("had no second wave of maps to crash in; use fewer --nodes");
    }
    ResourceManager resourceManager = cluster.resourceManager();
    String application = resourceManager.runningApplication();
    cluster.killContainer(resourceManager.firstMasterContainer(application));
    Duration elapsed = client.await();
    int masters = resourceManager.mastersStarted(application);
    if (masters != 2) {
      throw client.failure("should have had 2 masters, but had " + masters);
    }
    return elapsed;
  }

  private boolean isDue() throws IOException {
    return mapStarts.crashTime().filter(Instant.now()::isAfter).isPresent();
  }
}
