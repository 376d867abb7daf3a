package dev.reprise.system.standalone;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import dev.reprise.system.jobs.session.ManyProbes;
import java.util.List;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.junit.jupiter.api.Test;

/** Jobs that share a session's nodes. */
class ManyJobsIT extends OnNodes {
  @Test
  void ofTenJobsWithOneJarNineOutliveACancelledOne() throws Exception {
    master();
    box.startNode("a", url, 1);
    box.startNode("b", url, 1);
    gates.hold("map");
    Launched jobs = manyProbes(10, 10);
    jobs.awaitWhileAlive(
        "all are submitted",
        () -> jobs.err().lines().filter(line -> line.contains("Running job")).count() == 10);
    String attempt = box.awaitPassages(jobs, "map", 2).get(0).attempt();

    box.reprise.run(0, "kill", TaskAttemptID.forName(attempt).getJobID(), "--target", url);
    gates.release("map");

    List<String> succeeded =
        jobs.expectExit(0).out().lines().filter(line -> line.endsWith(" 0")).toList();
    assertThat(succeeded).hasSize(9);
    for (String line : succeeded) {
      box.assertProbeSucceeded("many/" + line.split(" ", 2)[0], ManyProbes.MAPS);
    }
    awaitNothingOfJobs("a");
    awaitNothingOfJobs("b");
  }

  @Test
  void eachJobsMapOutputGoesWhenItEndsAndAnothersStays() throws Exception {
    int count = 8;
    master();
    box.startNode("a", url, 2);
    gates.hold("map-2");
    Launched lasting = box.probe(url, "out", 3, 1, AFTER_ALL_MAPS);
    box.awaitPassages(lasting, "map", 3);
    lasting.awaitWhileAlive("two of its maps have output", () -> mapOutputs("a").size() == 2);
    var kept = mapOutputs("a");
    for (int job = 1; job < count; job++) {
      gates.hold("submit-" + job);
    }

    Launched jobs = manyProbes(count, 1);
    for (int job = 1; job < count; job++) {
      box.awaitPassages(jobs, "submit", job + 1);
      jobs.awaitWhileAlive("only the lasting job has output", () -> mapOutputs("a").equals(kept));
      box.assertProbeSucceeded("many/" + (job - 1), ManyProbes.MAPS);
      gates.release("submit-" + job);
    }

    jobs.expectExit(0);
    gates.release("map-2");
    lasting.expectExit(0);
    box.assertProbeSucceeded("out", 3);
    awaitNothingOfJobs("a");
  }
}
