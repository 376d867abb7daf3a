package dev.reprise.mapreduce.debug;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.reprise.mapreduce.Names;
import dev.reprise.proto.CounterName;
import dev.reprise.proto.MapReduceResult;
import dev.reprise.proto.debug.Finding;
import dev.reprise.recovery.debug.JobDialect;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Hadoop's counters and settings, for the debugger's findings. */
public final class MapReduceDialect implements JobDialect {
  @Override
  public String runner() {
    return Names.MAPREDUCE;
  }

  /** By name alone, since the groups have been renamed between versions. */
  @Override
  public Gauge gaugeOf(CounterName counter) {
    if (!counter.getGroup().startsWith("org.apache.hadoop.")) {
      return Gauge.OTHER;
    }
    return switch (counter.getName()) {
      case "BYTES_READ", "REDUCE_SHUFFLE_BYTES" -> Gauge.INPUT_BYTES;
      case "MAP_INPUT_RECORDS", "REDUCE_INPUT_RECORDS" -> Gauge.INPUT_RECORDS;
      case "MAP_OUTPUT_RECORDS" -> Gauge.SORTED_RECORDS;
      case "SPILLED_RECORDS" -> Gauge.SPILLED_RECORDS;
      case "GC_TIME_MILLIS" -> Gauge.GARBAGE_COLLECTION_MILLIS;
      default -> counter.getName().endsWith("_MAX") ? Gauge.PEAK : Gauge.OTHER;
    };
  }

  @Override
  public long shuffleMillis(ByteString result) {
    try {
      MapReduceResult times = MapReduceResult.parseFrom(result);
      return Math.max(times.getShuffleEndMillis(), times.getSortEndMillis());
    } catch (InvalidProtocolBufferException e) {
      return 0;
    }
  }

  @Override
  public Optional<String> advice(Finding.Cause cause, Circumstances circumstances) {
    boolean isReduce = circumstances.stage().equals(Names.REDUCE);
    Venue venue = circumstances.venue();
    String own = "mapreduce." + (isReduce ? Names.REDUCE : Names.MAP);
    return Optional.ofNullable(
        switch (cause) {
          case OUT_OF_MEMORY, GARBAGE_COLLECTION ->
              "Raise " + own + ".memory.mb, and any -Xmx in " + own + ".java.opts.";
          case TIMEOUT -> "Call context.progress() in long steps, or raise mapreduce.task.timeout.";
          case FAILING_TASK ->
              "Mend the code or the input that the error names. To do without some tasks, set "
                  + own
                  + ".failures.maxpercent.";
          case FLAKY_TASK ->
              "Mend what the error names. The job fails when one task has failed "
                  + own
                  + ".maxattempts times.";
          case BAD_NODE ->
              "Have the node checked. A lower mapreduce.job.maxtaskfailures.per.tracker leaves it"
                  + " sooner.";
          case SKEW ->
              isReduce
                  ? "Split the heavy keys with mapreduce.job.partitioner.class, or shrink them with"
                      + " mapreduce.job.combine.class. A twin would be as slow."
                  : "Lower mapreduce.input.fileinputformat.split.maxsize, and store large files in"
                      + " a format that can be split. A twin would be as slow.";
          case SLOW_NODE ->
              "Have the node checked."
                  + (circumstances.speculates()
                      ? ""
                      : " Until then, " + own + ".speculative=true works around it.");
          case STRAGGLER -> circumstances.speculates() ? null : "Set " + own + ".speculative=true.";
          case STARVED, FEW_WORKERS ->
              switch (venue) {
                case LOCAL -> "Raise reprise.local.workers, if the machine has cores to spare.";
                case CLUSTER ->
                    "Choose a queue with more room in mapreduce.job.queuename, or lower "
                        + own
                        + ".memory.mb.";
                case SESSION ->
                    "Give the session more workers, or raise mapreduce.job.priority if other jobs"
                        + " had them.";
              };
          case MASTER_DOWN ->
              venue == Venue.CLUSTER
                  ? "The master's log says why it stopped. If for lack of memory, raise"
                      + " yarn.app.mapreduce.am.resource.mb."
                  : null;
          case LOST_WORK -> againstPreemption(circumstances.diagnostics());
          case SLOW_COMMIT ->
              "Write fewer files: lower mapreduce.job.reduces or, without reducers, raise"
                  + " mapreduce.input.fileinputformat.split.minsize. On an object store, use its own"
                  + " committer.";
          case SLOW_SHUFFLE ->
              "Set mapreduce.map.output.compress=true, or add mapreduce.job.combine.class.";
          case SPILLS -> "Raise mapreduce.task.io.sort.mb, and mapreduce.task.io.sort.factor.";
          case SLOW_START ->
              venue == Venue.SESSION
                  ? null
                  : "Run short jobs in a Reprise session (reprise.target), whose workers are up already.";
          case JOB_FAILED, JOB_KILLED, FAILING_SETUP, FAILING_COMMIT, UNRECOGNIZED -> null;
        });
  }

  /** Reprise and stock's master both say "to make room" when they preempt a reducer themselves. */
  private static @Nullable String againstPreemption(String diagnostics) {
    if (diagnostics.contains("to make room")) {
      return "Raise mapreduce.job.reduce.slowstart.completedmaps, so that reducers start later.";
    }
    return diagnostics.contains("preempted")
        ? "Choose a queue that YARN does not preempt, in mapreduce.job.queuename."
        : null;
  }
}
