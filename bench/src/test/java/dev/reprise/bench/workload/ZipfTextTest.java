package dev.reprise.bench.workload;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ZipfTextTest {
  @Test
  void theSeedFixesTheText() {
    String text = new ZipfText(1).next(10_000);

    assertThat(text)
        .hasSize(10_000)
        .endsWith("\n")
        .isEqualTo(new ZipfText(1).next(10_000))
        .isNotEqualTo(new ZipfText(2).next(10_000));
  }

  @Test
  void frequencyFallsWithRank() {
    List<Long> counts =
        Pattern.compile("\\s")
            .splitAsStream(new ZipfText(1).next(1_000_000))
            .collect(groupingBy(word -> word, counting()))
            .values()
            .stream()
            .sorted(Comparator.reverseOrder())
            .toList();

    assertThat(counts.get(1)).isCloseTo(counts.get(0) / 2, withinPercentage(5));
    assertThat(counts.get(9)).isCloseTo(counts.get(0) / 10, withinPercentage(10));
  }
}
