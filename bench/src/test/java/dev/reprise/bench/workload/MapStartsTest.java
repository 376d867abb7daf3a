package dev.reprise.bench.workload;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MapStartsTest {
  @TempDir Path folder;

  @Test
  void noCrashIsDueDuringTheFirstWave() throws IOException {
    assertThat(startedAt().crashTime()).isEmpty();
    assertThat(startedAt(100, 101, 102, 119).crashTime()).isEmpty();
  }

  @Test
  void theCrashIsDueThreeQuartersThroughTheSecondWave() throws IOException {
    assertThat(startedAt(100, 101, 102, 103, 126, 124).crashTime())
        .contains(Instant.ofEpochSecond(139));
  }

  @Test
  void attemptsBeyondEightAreReruns() throws IOException {
    assertThat(startedAt(1, 1, 1, 1, 22, 22, 22, 22, 50, 50, 50).reruns()).isEqualTo(3);
  }

  private MapStarts startedAt(int... seconds) throws IOException {
    for (int second : seconds) {
      Path mark = Files.createTempFile(folder, "attempt", ".mark");
      Files.setLastModifiedTime(mark, FileTime.from(Instant.ofEpochSecond(second)));
    }
    return new MapStarts(folder);
  }
}
