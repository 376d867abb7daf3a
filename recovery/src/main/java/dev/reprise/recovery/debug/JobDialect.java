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

  /** Where a job ran, which decides what gives it more workers. */
  enum Venue {
    /** In processes of the machine that submitted it. */
    LOCAL,
    /** As an application of its own. */
    CLUSTER,
    SESSION
  }

  /**
   * What advice has to fit, besides the cause.
   *
   * @param stage empty for a finding about the whole job
   * @param speculates whether that stage did
   * @param diagnostics of the attempt that the finding is about, if it failed or was killed
   */
  record Circumstances(Venue venue, String stage, boolean speculates, String diagnostics) {}

  /** The runner that the stages of such a job name. */
  String runner();

  default Gauge gaugeOf(CounterName counter) {
    return Gauge.OTHER;
  }

  /** How long after its start an attempt with this result had fetched its input. */
  default long shuffleMillis(ByteString result) {
    return 0;
  }

  /** Names the settings that help. Where it is empty, general advice is given. */
  default Optional<String> advice(Finding.Cause cause, Circumstances circumstances) {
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
