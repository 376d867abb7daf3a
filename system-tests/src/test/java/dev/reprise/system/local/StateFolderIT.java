package dev.reprise.system.local;

import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import org.junit.jupiter.api.Test;

/** A state folder has one master, and no command mistakes a damaged one for a finished one. */
class StateFolderIT extends InSandbox {
  @Test
  void resumeRefusesALiveMasterAndLeavesItsJobAlone() throws Exception {
    HalfMappedJob job = HalfMappedJob.start(box);

    Messages.assertOneLine(box.resume().expectExit(1), box.state + " is still alive");

    job.release();
    job.master().expectExit(0);
    job.assertSucceededWithNoRerun();
  }

  @Test
  void aNewRunRefusesAnUnfinishedJobAndLeavesItToResume() throws Exception {
    HalfMappedJob job = HalfMappedJob.crashed(box);

    Launched refused = reprise.run(1, "example", "teragen", "-Dreprise.state.dir=state", 1, "rows");

    Messages.assertOneLine(refused, "holds the unfinished job_", "reprise resume");
    job.release();
    box.resume().expectExit(0);
    job.assertSucceededWithNoRerun();
  }

  @Test
  void aDeletedJournalIsAnErrorAndItsWorkersExit() throws Exception {
    HalfMappedJob.crashed(box);
    Folders.delete(box.state.resolve("journal"));

    Launched resume = box.resume().expectExit(1);

    Messages.assertOneLine(resume, box.state.toString(), "no journal");
    assertThat(resume.out()).isEmpty();
    assertThat(box.out.resolve("_SUCCESS")).doesNotExist();
    until("workers that no master can adopt have exited", () -> box.workers().isEmpty());
  }

  @Test
  void aDamagedJournalIsAnErrorThatNamesItsSegment() throws Exception {
    HalfMappedJob.crashed(box);
    Folders.flipMiddleByte(box.segment(1));

    Messages.assertOneLine(box.resume().expectExit(1), box.segment(1).toString(), "damaged");
  }
}
