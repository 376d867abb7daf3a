package dev.reprise.system.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import java.io.IOException;
import java.util.List;

/** A probe on two workers, of whose six maps two are finished, two are held and two wait. */
record HalfMappedJob(Sandbox box, Launched master) {
  static final int MAPS = 6;
  static final int REDUCES = 2;

  static HalfMappedJob start(Sandbox box, String... options) throws IOException {
    return startUnder(List.of(), box, options);
  }

  static HalfMappedJob startUnder(List<String> wrapper, Sandbox box, String... options)
      throws IOException {
    box.gates.hold("map-2");
    box.gates.hold("map-3");
    Launched master = box.probeUnder(wrapper, MAPS, REDUCES, options);
    box.awaitPassages(master, "map", 4);
    return new HalfMappedJob(box, master);
  }

  static HalfMappedJob crashed(Sandbox box, String... options)
      throws IOException, InterruptedException {
    HalfMappedJob job = start(box, options);
    job.master.crash();
    return job;
  }

  void release() throws IOException {
    box.gates.release("map-2");
    box.gates.release("map-3");
  }

  /** Checks by the attempts' own record, and then by the journal's. */
  void assertSucceededWithNoRerun() throws IOException, InterruptedException {
    box.assertProbeSucceeded(MAPS);
    assertThat(box.gates.passages("map")).hasSize(MAPS);
    assertThat(box.gates.passages("reduce")).hasSize(REDUCES);
    assertThat(Attempts.of(box.job())).isEqualTo(new Attempts(MAPS + REDUCES, 0, 0));
  }
}
