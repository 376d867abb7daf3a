package dev.reprise.bench.workload;

import dev.reprise.bench.support.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** When a workload's map attempts started, from the marks of {@link MarkedSleepJob}. */
public record MapStarts(Path folder) {
  static final int MAPS = 8;
  static final Duration MAP_TIME = Duration.ofSeconds(20);

  public void clear() throws IOException {
    Folders.recreate(folder);
  }

  /** Three quarters through the second wave, or empty until that wave has begun. */
  public Optional<Instant> crashTime() throws IOException {
    List<Instant> starts = starts();

    // The second wave begins with the first map that can have waited for another to end.
    return starts.stream()
        .filter(start -> !start.isBefore(starts.get(0).plus(MAP_TIME)))
        .findFirst()
        .map(start -> start.plus(MAP_TIME.multipliedBy(3).dividedBy(4)));
  }

  /** From the first mark to the second, if there is one. */
  public Optional<Duration> untilTwin() throws IOException {
    List<Instant> starts = starts();
    return starts.size() < 2
        ? Optional.empty()
        : Optional.of(Duration.between(starts.get(0), starts.get(1)));
  }

  private List<Instant> starts() throws IOException {
    List<Instant> starts = new ArrayList<>();
    for (Path mark : Folders.list(folder)) {
      starts.add(Files.getLastModifiedTime(mark).toInstant());
    }
    starts.sort(Comparator.naturalOrder());
    return starts;
  }

  /** The attempts beyond one for each map. */
  public int reruns() throws IOException {
    return Folders.list(folder).size() - MAPS;
  }
}
