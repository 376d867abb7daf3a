package dev.reprise.bench.jobs;

import static dev.reprise.bench.workload.Workload.TERASORT;
import static dev.reprise.bench.workload.Workload.TINY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.bench.support.BenchFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutputCheckTest {
  private static final Path FIRST_LOG = Path.of("first.log");
  private static final Path SECOND_LOG = Path.of("second.log");

  private final OutputCheck check = new OutputCheck();
  @TempDir Path temp;

  @Test
  void digestsOnlyTheContentOfPartFiles() throws IOException {
    OutputDigest digest =
        output(Map.of("part-r-00000", "abc", "_SUCCESS", "", ".part-r-00000.crc", "x"));

    assertThat(digest.parts())
        .containsExactly("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  }

  @Test
  void enginesMayNameTheirPartsDifferently() throws IOException {
    check.verify(TINY, output(Map.of("part-r-00000", "a")), FIRST_LOG);
    OutputDigest renamed = output(Map.of("part-v001-o000-r-00000", "a"));

    assertThatCode(() -> check.verify(TINY, renamed, SECOND_LOG)).doesNotThrowAnyException();
  }

  @Test
  void partsInAnotherOrderFailAndNameBothLogs() throws IOException {
    check.verify(TERASORT, output(Map.of("part-r-00000", "a", "part-r-00001", "b")), FIRST_LOG);
    OutputDigest swapped = output(Map.of("part-r-00000", "b", "part-r-00001", "a"));

    assertThatThrownBy(() -> check.verify(TERASORT, swapped, SECOND_LOG))
        .isInstanceOf(BenchFailure.class)
        .hasMessageContainingAll("outputs of terasort differ", "first.log", "second.log");
  }

  @Test
  void anOutputWithoutPartsFailsEvenWithNothingToCompare() throws IOException {
    OutputDigest empty = output(Map.of("_SUCCESS", ""));

    assertThatThrownBy(() -> check.verify(TINY, empty, FIRST_LOG))
        .hasMessage("tiny wrote no part files; see first.log");
  }

  private OutputDigest output(Map<String, String> files) throws IOException {
    Path folder = Files.createTempDirectory(temp, "output");
    for (Map.Entry<String, String> file : files.entrySet()) {
      Files.writeString(folder.resolve(file.getKey()), file.getValue());
    }
    return OutputDigest.of(folder);
  }
}
