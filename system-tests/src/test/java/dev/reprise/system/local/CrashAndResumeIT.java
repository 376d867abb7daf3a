package dev.reprise.system.local;

import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import dev.reprise.system.jobs.local.GatedFileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** After {@code kill -9} of the master, {@code resume} finishes the job and runs nothing twice. */
class CrashAndResumeIT extends InSandbox {
  private static final String TWO_AND_TWO = "adopted 2 running attempts and kept 2 finished tasks";

  @Test
  void runningMapsAreAdoptedAndFinishedOnesKept() throws Exception {
    HalfMappedJob job = HalfMappedJob.crashed(box);
    assertThat(box.workers()).hasSize(2);

    Launched resume = adoptAndFinish(job);

    assertThat(resume.out()).matches("job_\\d+_0001 SUCCEEDED\n");
    assertThat(resume.err()).contains("The program that submitted the jobs is not resumed");
    assertThat(box.resume().expectExit(0).err())
        .contains("No job in " + box.state + " is unfinished");
  }

  @Test
  void runningReducersAreAdopted() throws Exception {
    gates.hold("reduce");
    Launched master = box.probe(3, 3);
    box.awaitPassages(master, "reduce", 2);
    master.crash();

    Launched resume = box.resume();
    Sandbox.awaitSaying(resume, "adopted 2 running attempts and kept 3 finished tasks");
    gates.release("reduce");
    resume.expectExit(0);

    box.assertProbeSucceeded(3);
    assertThat(gates.passages("map")).hasSize(3);
    assertThat(gates.passages("reduce")).hasSize(3);
    assertThat(Attempts.of(box.job())).isEqualTo(new Attempts(6, 0, 0));
  }

  @Test
  void attemptsThatFinishWithNoMasterCount() throws Exception {
    HalfMappedJob job = HalfMappedJob.crashed(box);
    job.release();
    until("the held maps have written their output", () -> box.mapOutputs().size() == 4);

    box.resume().expectExit(0);

    job.assertSucceededWithNoRerun();
  }

  @Test
  void aSecondCrashLosesNothingEither() throws Exception {
    HalfMappedJob job = HalfMappedJob.crashed(box);
    Launched second = box.resume();
    Sandbox.awaitSaying(second, TWO_AND_TWO);
    second.crash();

    adoptAndFinish(job);

    assertThat(box.job().get("masterRestarts").asInt()).isEqualTo(2);
  }

  @Test
  void workersAreFoundUnderAnotherNameOfTheirFolder() throws Exception {
    HalfMappedJob job = HalfMappedJob.crashed(box);
    Path link = Files.createSymbolicLink(box.folder.resolve("link"), box.state);

    adoptAndFinish(job, box.resume(link));
  }

  @Test
  void aDeletedStoreIsRebuilt() throws Exception {
    HalfMappedJob job = HalfMappedJob.crashed(box);
    Folders.delete(box.state.resolve("store"));

    adoptAndFinish(job);
  }

  @Test
  void aCorruptedStoreIsRebuilt() throws Exception {
    HalfMappedJob job = HalfMappedJob.crashed(box);
    List<Path> files = Folders.find(box.state.resolve("store"), "MANIFEST.*|.*\\.(log|sst)");
    assertThat(files).isNotEmpty();
    for (Path file : files) {
      Files.writeString(file, "not what RocksDB wrote\n".repeat(100));
    }

    adoptAndFinish(job);
  }

  @Test
  void aJobWithAFileSystemOfItsOwnIsResumedWithoutItsJarOnTheClassPath() throws Exception {
    HalfMappedJob job = HalfMappedJob.crashed(box, GatedFileSystem.OPTION);

    Launched resume = adoptAndFinish(job);

    assertThat(resume.err()).containsPattern("The history of job_\\w+ is in ");
  }

  @Test
  void workersWithNoMasterExitAndTheirMapsAreRunAgain() throws Exception {
    HalfMappedJob job = HalfMappedJob.crashed(box, "-Dreprise.worker.orphan-timeout-ms=5000");
    assertThat(box.workers()).hasSize(2);
    until("the orphans have exited", () -> box.workers().isEmpty());
    job.release();

    Launched resume = box.resume().expectExit(0);

    box.assertProbeSucceeded(HalfMappedJob.MAPS);
    assertThat(resume.err()).contains("adopted 0 running attempts (2 lost)");
    assertThat(Attempts.of(box.job())).isEqualTo(new Attempts(8, 0, 2));
  }

  private Launched adoptAndFinish(HalfMappedJob job) throws Exception {
    return adoptAndFinish(job, box.resume());
  }

  private static Launched adoptAndFinish(HalfMappedJob job, Launched resume) throws Exception {
    Sandbox.awaitSaying(resume, "restarted: it adopted");
    assertThat(resume.err()).contains(TWO_AND_TWO);
    job.release();
    resume.expectExit(0);
    Messages.assertNoStackTrace(resume);
    job.assertSucceededWithNoRerun();
    return resume;
  }
}
