package dev.reprise.recovery.debug;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SeriesTest {
  private final Series series = new Series();
  private final NavigableMap<Long, long[]> rows = new TreeMap<>(Map.of(0L, new long[3]));
  private final Random random = new Random(1);

  /** Many blocks, with gaps between positions, and a first column that never falls. */
  @BeforeEach
  void fill() {
    for (long position = 1; position < 60_000; position += 1 + random.nextInt(3)) {
      long[] last = rows.lastEntry().getValue();
      long[] row = {last[0] + random.nextInt(3), random.nextLong(), position % 7 - 3};
      rows.put(position, row);
      series.set(position, row);
    }
  }

  @Test
  void everyPositionHasTheLastRowUpToIt() {
    for (long position = 0; position < 60_010; position += 1 + random.nextInt(20)) {
      assertThat(series.at(position, 3)).isEqualTo(rows.floorEntry(position).getValue());
      assertThat(series.floor(position)).isEqualTo(rows.floorKey(position));
    }
  }

  @Test
  void stepsCountEntriesInEitherDirectionAndStopAtTheEnds() {
    List<Long> positions = List.copyOf(rows.keySet());
    for (int trial = 0; trial < 300; trial++) {
      int from = random.nextInt(positions.size());
      int entries = trial % 2 == 0 ? random.nextInt(-2, 3) : random.nextInt(-9_000, 9_000);
      assertThat(series.step(positions.get(from), entries))
          .isEqualTo(positions.get(Math.max(0, Math.min(positions.size() - 1, from + entries))));
    }
  }

  @Test
  void aValueOfTheFirstColumnLeadsToItsLastPosition() {
    NavigableMap<Long, Long> positions = new TreeMap<>();
    rows.forEach((position, row) -> positions.put(row[0], position));
    for (long limit = 0; limit < positions.lastKey() + 10; limit += 1 + random.nextInt(20)) {
      assertThat(series.lastWithin(limit)).isEqualTo(positions.floorEntry(limit).getValue());
    }
  }
}
