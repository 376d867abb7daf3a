package dev.reprise.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SamplesTest {
  @Test
  void medianIsTheMiddleValueOrTheMeanOfTheMiddleTwo() {
    assertThat(new Samples(List.of(90.0, 1.0, 2.0)).median()).isEqualTo(2.0);
    assertThat(new Samples(List.of(90.0, 1.0, 3.0, 2.0)).median()).isEqualTo(2.5);
  }

  @Test
  void summaryShowsTheSpreadOnlyOfSeveralSamples() {
    assertThat(new Samples(List.of(4.04, -1.5, 2.26)).summary(1)).isEqualTo("2.3 (-1.5 to 4.0)");
    assertThat(new Samples(List.of(4.0)).summary(0)).isEqualTo("4");
  }
}
