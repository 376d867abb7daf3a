package dev.reprise.system.standalone;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import dev.reprise.system.jobs.session.ManyProbes;
import dev.reprise.system.local.Folders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("soak")
class OwnJarsSoakIT extends OnNodes {
  private static final int JOBS = Integer.getInteger("soak.jobs", 500);
  private static final int WARM = JOBS / 5;
  private static final int STRIDE = 10;
  private static final List<String> NODES = List.of("a", "b");

  private record Footprint(int threads, int descriptors) {
    static Footprint of(long pid) throws IOException {
      Path process = Path.of("/proc", Long.toString(pid));
      return new Footprint(
          Folders.names(process.resolve("task")).size(),
          Folders.names(process.resolve("fd")).size());
    }

    /** Pools of threads and connections breathe; a leak would add one for each job. */
    void assertLevelWith(Footprint earlier) {
      assertThat(threads).as("threads").isLessThanOrEqualTo(earlier.threads + 10);
      assertThat(descriptors).as("descriptors").isLessThanOrEqualTo(earlier.descriptors + 10);
    }
  }

  @Test
  void shufflingJobsWithAJarEachFitInCappedMetaspace() throws Exception {
    master();
    Launched agent = box.node("a", url, 1);
    box.node("b", url, 1);
    gates.hold("submit-" + WARM);
    gates.hold("submit-" + JOBS);
    String capped = "-Xmx200m -XX:MaxMetaspaceSize=96m";
    Launched jobs =
        manyProbes(
            JOBS + 1,
            1,
            "-D" + ManyProbes.OWN_JARS + "=true",
            "-Dmapreduce.map.java.opts=" + capped,
            "-Dmapreduce.reduce.java.opts=" + capped);

    awaitJobs(jobs, WARM);
    Footprint warmAgent = Footprint.of(agent.pid());
    Footprint warmWorker = largestWorker();
    gates.release("submit-" + WARM);
    awaitJobs(jobs, JOBS);
    Footprint agentNow = Footprint.of(agent.pid());
    Footprint workerNow = largestWorker();
    System.out.printf(
        "agent: %s, then %s%nworker: %s, then %s%n", warmAgent, agentNow, warmWorker, workerNow);
    agentNow.assertLevelWith(warmAgent);
    workerNow.assertLevelWith(warmWorker);
    gates.release("submit-" + JOBS);

    assertThat(jobs.expectExit(0).out().lines())
        .hasSize(JOBS + 1)
        .allMatch(line -> line.endsWith(" 0"));
    assertThat(jobs.err()).doesNotContain("Failed map tasks", "Failed reduce tasks");
    for (int job = 0; job <= JOBS; job++) {
      box.assertProbeSucceeded("many/" + job, ManyProbes.MAPS);
    }
  }

  /** In strides, since the patience is that for one job's hang. */
  private void awaitJobs(Launched jobs, int count) throws IOException {
    for (int next = count % STRIDE; next <= count; next += STRIDE) {
      box.awaitPassages(jobs, "submit", next + 1);
    }
    NODES.forEach(this::awaitNothingOfJobs);
  }

  private Footprint largestWorker() throws IOException {
    assertThat(box.workers()).isNotEmpty();
    Footprint largest = new Footprint(0, 0);
    for (ProcessHandle worker : box.workers()) {
      Footprint one = Footprint.of(worker.pid());
      largest =
          new Footprint(
              Math.max(largest.threads, one.threads),
              Math.max(largest.descriptors, one.descriptors));
    }
    return largest;
  }
}
