package dev.reprise.system.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.jobs.Gates.Passage;
import dev.reprise.system.jobs.local.UntidyMapper;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Workers are reused, and no attempt can tell. The untidy mapper fails if it can. */
class WorkerReuseIT extends InSandbox {
  private static final int MAPS = 3;

  @Test
  void attemptsShareAProcessButNoStaticPropertyOrFile() throws Exception {
    List<Long> pids = runUntidyMaps("-Dreprise.worker.reuse=true", 0);

    assertThat(pids).hasSize(MAPS).containsOnly(gates.passages("reduce").get(0).pid());
  }

  @Test
  void withoutReuseEachAttemptHasItsOwnProcess() throws Exception {
    assertThat(runUntidyMaps("-Dreprise.worker.reuse=false", 0))
        .hasSize(MAPS)
        .doesNotHaveDuplicates();
  }

  @Test
  void aWorkerWithALeakedThreadIsReplaced() throws Exception {
    List<Long> pids = runUntidyMaps("-D" + UntidyMapper.LEAKS + "=true", 0);

    assertThat(pids.subList(1, MAPS)).containsOnly(pids.get(1)).doesNotContain(pids.get(0));
  }

  @Test
  void systemExitFailsOnlyTheAttemptThatCalledIt() throws Exception {
    assertThat(runUntidyMaps("-D" + UntidyMapper.EXITS + "=true", 1)).hasSize(MAPS + 1);

    assertThat(box.reasons("attemptFailed"))
        .singleElement()
        .asString()
        .contains("exited with status 0");
  }

  /** Runs them on one worker at a time, and returns the process of each attempt. */
  private List<Long> runUntidyMaps(String option, int failures) throws Exception {
    box.probe(MAPS, 1, Sandbox.mapper(UntidyMapper.class), "-Dreprise.local.workers=1", option)
        .expectExit(0);

    box.assertProbeSucceeded(MAPS);
    assertThat(Attempts.of(box.job())).isEqualTo(new Attempts(MAPS + 1, failures, 0));
    return gates.passages("map").stream().map(Passage::pid).toList();
  }
}
