package dev.reprise.bench.history;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.reprise.decide.Decider;
import dev.reprise.decide.Policy;
import dev.reprise.events.EventCursor;
import dev.reprise.proto.AttachWorker;
import dev.reprise.proto.AttemptReport;
import dev.reprise.proto.Command;
import dev.reprise.proto.Counter;
import dev.reprise.proto.CounterName;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.MapReduceResult;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.StartMaster;
import dev.reprise.proto.Tick;
import dev.reprise.proto.WorkerReport;
import dev.reprise.state.Attempt;
import dev.reprise.state.State;
import dev.reprise.state.Worker;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * The events of a job of maps, as the real rules decide them for scripted workers. A worker reports
 * every second, as a real one does, with the counters of a word count that reads from HDFS.
 */
public final class ScriptedJob implements EventCursor {
  public static final String ID = "job_1700000000000_0001";

  private static final int WORKERS = 1_000;
  private static final String POOL = ID + "-map";
  private static final String HADOOP = "org.apache.hadoop.mapreduce.";
  private static final ByteString RESULT =
      MapReduceResult.newBuilder().setShufflePort(13_562).build().toByteString();

  /** A group, and in it each counter with its typical value. */
  private static final List<String> COUNTERS =
      List.of(
          "FileSystemCounter FILE_BYTES_READ=0 FILE_BYTES_WRITTEN=9e6 FILE_READ_OPS=0"
              + " FILE_LARGE_READ_OPS=0 FILE_WRITE_OPS=0 HDFS_BYTES_READ=13e7 HDFS_BYTES_WRITTEN=0"
              + " HDFS_READ_OPS=3 HDFS_LARGE_READ_OPS=0 HDFS_WRITE_OPS=0 HDFS_BYTES_READ_EC=0",
          "TaskCounter MAP_INPUT_RECORDS=2e6 MAP_OUTPUT_RECORDS=2e7 MAP_OUTPUT_BYTES=2e8"
              + " MAP_OUTPUT_MATERIALIZED_BYTES=9e6 SPLIT_RAW_BYTES=120 COMBINE_INPUT_RECORDS=2e7"
              + " COMBINE_OUTPUT_RECORDS=6e5 SPILLED_RECORDS=6e5 FAILED_SHUFFLE=0"
              + " MERGED_MAP_OUTPUTS=0 GC_TIME_MILLIS=30 CPU_MILLISECONDS=900"
              + " PHYSICAL_MEMORY_BYTES=3e8 VIRTUAL_MEMORY_BYTES=3e9 COMMITTED_HEAP_BYTES=4e8"
              + " MAP_PHYSICAL_MEMORY_BYTES_MAX=3e8 MAP_VIRTUAL_MEMORY_BYTES_MAX=3e9",
          "lib.input.FileInputFormatCounter BYTES_READ=13e7");

  private final State state = new State();
  private final Queue<Event> decided = new ArrayDeque<>();
  private final List<Counter> typical = typicalCounters();
  private final Random random = new Random(1);
  private final int seconds;
  private final int[] reports = new int[WORKERS];
  private long now = 1_700_000_000_000L;
  private int turn;

  /** Each task succeeds with its report after so many seconds. */
  public ScriptedJob(int tasks, int seconds) {
    this.seconds = seconds;
    decide(Command.newBuilder().setStartMaster(StartMaster.getDefaultInstance()));
    decide(Command.newBuilder().setSubmitJob(spec(tasks)));
    for (int worker = 0; worker < WORKERS; worker++) {
      decide(
          Command.newBuilder()
              .setAttachWorker(
                  AttachWorker.newBuilder()
                      .setNode("node-" + worker / 10 + ".example:8041")
                      .setPool(POOL)
                      .setSlots(1)
                      .setReport(WorkerReport.newBuilder().setWorker(nameOf(worker)))));
    }
  }

  private static JobSpec.Builder spec(int tasks) {
    StageSpec.Builder stage =
        StageSpec.newBuilder().setRunner("mapreduce").setPool(POOL).setMaxAttempts(4);
    StageSpec.Builder maps = stage.clone().setName("map").setTasks(tasks);
    for (long task = 0; task < tasks; task++) {
      maps.addTaskPayloads(ByteString.copyFromUtf8(Long.toString(120 * task)));
    }
    return JobSpec.newBuilder()
        .setId(ID)
        .setName("word count")
        .setUser("bench")
        .addPools(PoolSpec.newBuilder().setName(POOL).setMemoryMb(1_024).setVcores(1))
        .addStages(maps)
        .addStages(stage.setName("reduce"));
  }

  private static List<Counter> typicalCounters() {
    List<Counter> counters = new ArrayList<>();
    for (String group : COUNTERS) {
      List<String> words = List.of(group.split(" ", -1));
      for (String word : words.subList(1, words.size())) {
        String[] parts = word.split("=", -1);
        counters.add(
            Counter.newBuilder()
                .setName(CounterName.newBuilder().setGroup(HADOOP + words.get(0)).setName(parts[0]))
                .setValue((long) Double.parseDouble(parts[1]))
                .build());
      }
    }
    return counters;
  }

  private static String nameOf(int worker) {
    return "container_1700000000000_0001_01_" + Integer.toString(1_000_002 + worker).substring(1);
  }

  /** One worker has its turn in each millisecond. */
  @Override
  public @Nullable Event next() {
    while (decided.isEmpty() && !requireNonNull(state.job(ID)).isFinished()) {
      now++;
      Worker worker = state.workers().get(nameOf(turn));
      if (worker != null && worker.hasRunningAttempt()) {
        report(worker.attempts().get(0));
      }
      turn = (turn + 1) % WORKERS;
      if (turn == 0) {
        decide(Command.newBuilder().setTick(Tick.getDefaultInstance()));
      }
    }
    return decided.poll();
  }

  private void report(Attempt attempt) {
    reports[turn] = reports[turn] % seconds + 1;
    AttemptReport.Builder news =
        AttemptReport.newBuilder()
            .setAttempt(attempt.id())
            .setBeats(reports[turn])
            .setStatus("map")
            .setProgress((float) reports[turn] / seconds);
    for (Counter counter : typical) {
      news.addCounters(
          counter.toBuilder().setValue((long) (counter.getValue() * random.nextDouble(0.8, 1.2))));
    }
    if (reports[turn] == seconds) {
      news.setResult(RESULT);
    }
    decide(
        Command.newBuilder()
            .setWorkerReport(
                WorkerReport.newBuilder().setWorker(attempt.worker()).addAttempts(news)));
  }

  private void decide(Command.Builder command) {
    Decider.decide(state, command.build(), Policy.DEFAULT, now, decided::add);
  }

  @Override
  public void close() {}
}
