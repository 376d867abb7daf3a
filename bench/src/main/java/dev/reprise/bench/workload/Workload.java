package dev.reprise.bench.workload;

import java.util.EnumSet;
import java.util.List;
import java.util.Locale;

/** What can be timed. {@link Workloads} defines each. */
public enum Workload {
  TINY,
  MANY,
  WORDCOUNT,
  TERAGEN,
  TERASORT,
  CRASH,
  STRAGGLER,
  GREP,
  PI,
  SECONDARYSORT,
  SECONDARYSORT_X10,
  STREAMING,
  DISTCP,
  REDUCERS;

  /** Those that Reprise was not tuned to. */
  public static final List<Workload> WIDER = List.copyOf(EnumSet.range(GREP, REDUCERS));

  /** Where a job leaves what the engines must agree on. */
  public enum Output {
    NONE,
    PART_FILES,
    PRINTED_ESTIMATE
  }

  public Output output() {
    return switch (this) {
      case MANY, CRASH -> Output.NONE;
      case PI -> Output.PRINTED_ESTIMATE;
      case TINY,
          WORDCOUNT,
          TERAGEN,
          TERASORT,
          STRAGGLER,
          GREP,
          SECONDARYSORT,
          SECONDARYSORT_X10,
          STREAMING,
          DISTCP,
          REDUCERS ->
          Output.PART_FILES;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
