package dev.reprise.system.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A job that does not succeed says why, and leaves neither output nor workers. */
class FailedJobIT extends InSandbox {
  /** In its own process group, and heeding SIGINT even if the tests run in the background. */
  private static final List<String> AS_IN_A_TERMINAL =
      List.of("setsid", "env", "--default-signal=INT");

  @Test
  void aFailingMapperEndsTheCommandWithItsRootCause() throws Exception {
    gates.breakAt("map-1");

    Launched run = box.probe(2, 1, "-Dmapreduce.map.maxattempts=2").expectExit(1);

    assertThat(run.err()).doesNotContain("map 100%", "completed successfully");
    assertThat(run.lastErrorLine())
        .contains(
            "FAILED",
            "map task 1 failed 2 times",
            "java.lang.IllegalStateException: broken on purpose");
    assertThat(gates.passages("map"))
        .filteredOn(passage -> passage.attempt().contains("_m_000001_"))
        .hasSize(2);
    assertThat(box.job().get("state").asText()).isEqualTo("FAILED");
    box.assertAborted();
  }

  @Test
  void aResumedJobThatFailsEndsWithItsRootCauseToo() throws Exception {
    HalfMappedJob job = HalfMappedJob.crashed(box, "-Dmapreduce.map.maxattempts=1");
    gates.breakAt("map-3");
    job.release();

    Launched resume = box.resume().expectExit(1);

    assertThat(resume.out()).matches("job_\\d+_0001 FAILED\n");
    assertThat(resume.lastErrorLine()).contains("broken on purpose");
    box.assertAborted();
  }

  @Test
  void workersThatCannotStartFailTheJobWithTheJvmsComplaint() throws Exception {
    Launched run = box.probe(1, 1, "-Dmapreduce.map.java.opts=-XX:+NoSuchOption").expectExit(1);

    assertThat(run.lastErrorLine())
        .contains("no worker can be started", "Unrecognized VM option 'NoSuchOption'");
    Messages.assertNoStackTrace(run);
    assertThat(box.out).doesNotExist();
    assertThat(box.workers()).isEmpty();
  }

  @Test
  void sigtermKillsTheJobAndItsWorkers() throws Exception {
    Launched run = HalfMappedJob.start(box).master();

    Launched.signal("TERM", run.pid());

    assertKilled(run.expectExit(143));
  }

  @Test
  void ctrlCKillsTheJobThoughItReachesTheWorkersToo() throws Exception {
    Launched run = HalfMappedJob.startUnder(AS_IN_A_TERMINAL, box).master();

    // As a terminal does: to the whole process group.
    Launched.signal("INT", -run.pid());

    assertKilled(run.expectExit(130));
  }

  private void assertKilled(Launched run) throws Exception {
    box.assertAborted();
    assertThat(box.job().get("state").asText()).isEqualTo("KILLED");
    Messages.assertNoStackTrace(run);
  }
}
