package dev.reprise.mapreduce.debug;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.reprise.mapreduce.Names;
import dev.reprise.proto.CounterName;
import dev.reprise.proto.MapReduceResult;
import dev.reprise.proto.debug.Finding;
import dev.reprise.recovery.debug.JobDialect;
import java.util.Optional;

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
  public Optional<String> advice(Finding.Cause cause, String stage) {
    boolean isReduce = stage.equals(Names.REDUCE);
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
              "Have the node checked. Until then, " + own + ".speculative=true works around it.";
          case STRAGGLER ->
              "See that " + own + ".speculative is true; `reprise what-if` compares the policies.";
          case STARVED ->
              "Choose a queue with room in mapreduce.job.queuename, or lower "
                  + own
                  + ".memory.mb.";
          case FEW_WORKERS ->
              "Lower mapreduce.map.memory.mb, or choose a larger queue in mapreduce.job.queuename."
                  + " Locally, raise reprise.local.workers.";
          case MASTER_DOWN ->
              "The master's log says why it stopped. If for lack of memory, raise"
                  + " yarn.app.mapreduce.am.resource.mb.";
          case LOST_WORK ->
              "If reducers were preempted, raise mapreduce.job.reduce.slowstart.completedmaps. If"
                  + " YARN took the workers, choose another mapreduce.job.queuename.";
          case SLOW_COMMIT ->
              "Write fewer files, with a lower mapreduce.job.reduces. On an object store, use its"
                  + " own committer.";
          case SLOW_SHUFFLE ->
              "Set mapreduce.map.output.compress=true, or add mapreduce.job.combine.class.";
          case SPILLS -> "Raise mapreduce.task.io.sort.mb, and mapreduce.task.io.sort.factor.";
          case SLOW_START ->
              "Run short jobs in a Reprise session (reprise.target), whose workers are up already.";
          case JOB_FAILED, JOB_KILLED, FAILING_SETUP, FAILING_COMMIT, UNRECOGNIZED -> null;
        });
  }
}
