package dev.reprise.system.local;

import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import dev.reprise.system.jobs.Gates.Passage;
import dev.reprise.system.jobs.local.GatedFileSystem;
import dev.reprise.system.jobs.local.GatedOutputFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A job is committed once, is finished where that is safe, and otherwise fails with the reason. */
class JobCommitIT extends InSandbox {
  private static final String COMMIT = GatedOutputFormat.JOB_COMMIT;

  @Test
  void hadoopsOwnCommitIsFinishedWhenItsWorkerDiesPartWay() throws Exception {
    gates.hold(GatedFileSystem.HALF_COMMITTED);
    Launched run = box.probe(1, 2, GatedFileSystem.OPTION);
    Passage committer = box.awaitPassages(run, GatedFileSystem.HALF_COMMITTED, 1).get(0);
    assertThat(Folders.parts(box.out)).hasSize(1);

    Launched.signal("KILL", committer.pid());
    box.awaitPassages(run, GatedFileSystem.HALF_COMMITTED, 2);
    gates.release(GatedFileSystem.HALF_COMMITTED);
    run.expectExit(0);

    box.assertProbeSucceeded(1);
    assertThat(gates.passages("reduce")).hasSize(2);
  }

  @Test
  void anUnrepeatableCommitWhoseWorkerDiesFailsAndIsNotRunAgain() throws Exception {
    Launched run = startAndHoldInCommit();

    Launched.signal("KILL", gates.passages(COMMIT).get(0).pid());
    gates.release(COMMIT);
    run.expectExit(1);

    assertThat(run.lastErrorLine())
        .contains("its worker died during the commit", "Unrepeatable cannot safely commit twice");
    assertThat(gates.passages(COMMIT)).hasSize(1);
    assertThat(box.out.resolve("_SUCCESS")).doesNotExist();
    assertThat(box.workers()).isEmpty();
  }

  @Test
  void aCommitMayOutlastTheTaskTimeoutAndItsFirstLease() throws Exception {
    Launched run =
        startAndHoldInCommit("-Dmapreduce.task.timeout=5000", "-Dreprise.commit.lease-ms=5000");

    // The master's own clock, which ticks once a second, is the one that times attempts out.
    int before = ticks();
    Sandbox.awaitWhileAlive(run, "both times have passed", () -> ticks() > before + 6);

    finishWithOneCommit(run);
  }

  @Test
  void aCommitGoesOnThroughACrashOfTheMaster() throws Exception {
    startAndHoldInCommit().crash();

    Launched resume = box.resume();
    Sandbox.awaitSaying(resume, "adopted 1 running attempt");

    finishWithOneCommit(resume);
  }

  @Test
  void aCommitThatEndedUnreportedIsNotRepeated() throws Exception {
    startAndHoldInCommit().crash();
    gates.release(COMMIT);
    until(
        "the commit has left its marker",
        () -> !Folders.find(box.state.resolve("jobs"), "COMMIT_SUCCESS").isEmpty());
    Launched.signal("KILL", gates.passages(COMMIT).get(0).pid());

    box.resume().expectExit(0);

    assertCommittedOnce();
  }

  @Test
  void aCommittedTasksMissingOutputFailsTheJob() throws Exception {
    gates.hold("reduce-1");
    Launched run = box.probe(1, 2, "-Dreprise.local.workers=1");
    box.awaitPassages(run, "reduce", 2);
    Path committed = Folders.find(box.out, "task_.*_r_000000").get(0);

    Folders.delete(committed);
    gates.release("reduce-1");
    run.expectExit(1);

    assertThat(run.lastErrorLine()).contains(committed.getFileName() + " committed is missing");
    box.assertAborted();
  }

  private Launched startAndHoldInCommit(String... options) throws IOException {
    gates.hold(COMMIT);
    Launched run =
        box.probe(
            1,
            1,
            Stream.concat(Stream.of(GatedOutputFormat.OPTION), Stream.of(options))
                .toArray(String[]::new));
    box.awaitPassages(run, COMMIT, 1);
    return run;
  }

  private void finishWithOneCommit(Launched master) throws Exception {
    gates.release(COMMIT);
    master.expectExit(0);
    assertCommittedOnce();
  }

  private void assertCommittedOnce() throws IOException {
    box.assertProbeSucceeded(1);
    assertThat(gates.passages(COMMIT)).hasSize(1);
  }

  private int ticks() throws Exception {
    return reprise.events(box.state, "ticked").size();
  }
}
