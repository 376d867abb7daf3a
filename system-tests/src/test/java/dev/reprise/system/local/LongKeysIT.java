package dev.reprise.system.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.jobs.ProbeJob;
import dev.reprise.system.jobs.local.LongKeyMapper;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LongKeysIT extends InSandbox {
  private static final int MAPS = 40;

  /** Each is longer than the sort buffer, too. */
  @Test
  void keysThatTogetherExceedTheHeapAreMerged() throws Exception {
    box.probe(MAPS, 1, Sandbox.mapper(LongKeyMapper.class), "-Dmapred.child.java.opts=-Xmx300m")
        .expectExit(0);

    List<String> expected = new ArrayList<>(ProbeJob.expectedLines(MAPS));
    expected.add("the long key\t" + MAPS);
    assertThat(Folders.partLines(box.out))
        .map(line -> line.replace(LongKeyMapper.longKey(), "the long key"))
        .containsExactlyInAnyOrderElementsOf(expected);
    assertThat(box.reasons("attemptFailed")).isEmpty();
  }
}
