package dev.reprise.recovery.debug;

import com.google.protobuf.ByteString;
import dev.reprise.proto.CounterName;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.debug.Finding;
import java.util.Optional;
import java.util.ServiceLoader;

/** What the debugger can learn of one kind of job. Dialects are found by {@link ServiceLoader}. */
public interface JobDialect {
  /** What a counter measures. */
  enum Gauge {
    INPUT_BYTES,
    INPUT_RECORDS,
    /** Those that a task sorts, and writes to disk once if all goes well. */
    SORTED_RECORDS,
    SPILLED_RECORDS,
    GARBAGE_COLLECTION_MILLIS,
    /** Its total is the largest value, and not the sum. */
    PEAK,
    OTHER
  }

  /** The runner that the stages of such a job name. */
  String runner();

  default Gauge gaugeOf(CounterName counter) {
    return Gauge.OTHER;
  }

  /** How long after its start an attempt with this result had fetched its input. */
  default long shuffleMillis(ByteString result) {
    return 0;
  }

  /** Names the settings that help. The stage is empty for a finding about the whole job. */
  default Optional<String> advice(Finding.Cause cause, String stage) {
    return Optional.empty();
  }

  static JobDialect of(JobSpec job) {
    String runner = job.getStagesCount() == 0 ? "" : job.getStages(0).getRunner();
    return ServiceLoader.load(JobDialect.class).stream()
        .map(ServiceLoader.Provider::get)
        .filter(dialect -> dialect.runner().equals(runner))
        .findFirst()
        .orElse(() -> runner);
  }
}
