package dev.reprise.system.local;

import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import dev.reprise.system.jobs.Gates.Passage;
import dev.reprise.system.jobs.local.GatedOutputFormat;
import org.junit.jupiter.api.Test;

/** An attempt that dies, hangs or fails costs an attempt, and never the answer. */
class TaskFaultsIT extends InSandbox {
  @Test
  void aKilledWorkersAttemptIsCleanedUpAndRetried() throws Exception {
    gates.hold("reduce");
    Launched run = box.probe(2, 1);
    Passage first = box.awaitPassages(run, "reduce", 1).get(0);
    assertThat(Folders.find(box.out, first.attempt())).hasSize(1);

    Launched.signal("KILL", first.pid());
    box.awaitPassages(run, "reduce", 2);
    // While the retry is held, so that it is not the job's commit that removes them.
    until(
        "the dead attempt's files are gone",
        () -> Folders.find(box.out, first.attempt()).isEmpty());
    gates.release("reduce");
    run.expectExit(0);

    box.assertProbeSucceeded(2);
    assertThat(Attempts.of(box.job())).isEqualTo(new Attempts(3, 1, 0));
    assertThat(run.err()).contains("exited with status 137");
  }

  @Test
  void anAttemptThatMakesNoProgressIsEndedAndRetried() throws Exception {
    gates.hold("map");
    Launched run = box.probe(1, 1, "-Dmapreduce.task.timeout=4000");
    Passage stuck = box.awaitPassages(run, "map", 1).get(0);

    until("its worker has ended", () -> !Launched.isRunning(stuck.pid()));
    gates.release("map");
    run.expectExit(0);

    box.assertProbeSucceeded(1);
    assertThat(box.reasons("attemptFailed")).first().asString().contains("timed out after");
    assertThat(run.err()).contains(stuck.attempt(), "timed out after");
  }

  @Test
  void aFrozenHolderOfTheGrantIsDeadBeforeItsSuccessorCommits() throws Exception {
    gates.hold(GatedOutputFormat.TASK_COMMIT);
    Launched run =
        box.probe(
            1,
            1,
            GatedOutputFormat.OPTION,
            "-Dreprise.worker.timeout-ms=5000",
            "-Dreprise.commit.lease-ms=5000");
    Passage holder = box.awaitPassages(run, GatedOutputFormat.TASK_COMMIT, 1).get(0);

    Launched.signal("STOP", holder.pid());
    box.awaitPassages(run, GatedOutputFormat.TASK_COMMIT, 2);

    assertThat(Launched.isRunning(holder.pid())).isFalse();
    gates.release(GatedOutputFormat.TASK_COMMIT);
    run.expectExit(0);
    box.assertProbeSucceeded(1);
    assertThat(box.reasons("attemptFailed"))
        .singleElement()
        .asString()
        .contains("was not heard from");
  }

  @Test
  void aToleratedMapFailureLeavesOutOnlyThatMap() throws Exception {
    // It reads the last line: Hadoop sorts splits by size, and the first is the shortest.
    gates.breakAt("map-2");

    box.probe(4, 2, "-Dmapreduce.map.failures.maxpercent=25", "-Dmapreduce.map.maxattempts=2")
        .expectExit(0);

    box.assertProbeSucceeded(3);
    assertThat(Attempts.of(box.job())).isEqualTo(new Attempts(5, 2, 0));
  }

  @Test
  void oneFailureMoreThanIsToleratedFailsTheJob() throws Exception {
    gates.breakAt("map-2");
    gates.breakAt("map-3");

    box.probe(4, 2, "-Dmapreduce.map.failures.maxpercent=25", "-Dmapreduce.map.maxattempts=1")
        .expectExit(1);

    box.assertAborted();
  }
}
