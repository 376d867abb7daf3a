package dev.reprise.bench.jobs;

import dev.reprise.bench.support.BenchFailure;
import dev.reprise.bench.workload.Workload;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;

/** Requires every run of a workload, on any engine, to write what the first run wrote. */
public final class OutputCheck {
  private record Seen(OutputDigest digest, Path log) {
    String describe() {
      return "\n  " + log + ": " + digest.parts();
    }
  }

  private final Map<Workload, Seen> firstOutputs = new EnumMap<>(Workload.class);

  public void verify(Workload workload, OutputDigest digest, Path log) {
    if (digest.parts().isEmpty()) {
      throw new BenchFailure(workload + " wrote no part files; see " + log);
    }
    Seen seen = new Seen(digest, log);
    Seen first = firstOutputs.putIfAbsent(workload, seen);
    if (first != null && !first.digest().equals(digest)) {
      throw new BenchFailure(
          "outputs of "
              + workload
              + " differ; the jobs' logs and their parts' digests:"
              + first.describe()
              + seen.describe());
    }
  }
}
