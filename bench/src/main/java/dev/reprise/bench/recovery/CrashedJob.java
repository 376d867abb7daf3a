package dev.reprise.bench.recovery;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.reprise.decide.Backlog;
import dev.reprise.decide.Policy;
import dev.reprise.engine.Services;
import dev.reprise.engine.master.MasterLoop;
import dev.reprise.engine.wire.Peer;
import dev.reprise.proto.AttachWorker;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptReport;
import dev.reprise.proto.Command;
import dev.reprise.proto.Counter;
import dev.reprise.proto.CounterName;
import dev.reprise.proto.Event;
import dev.reprise.proto.FromMaster;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.MapReduceResult;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.StartMaster;
import dev.reprise.proto.WorkerReport;
import dev.reprise.recovery.Journal;
import dev.reprise.recovery.LocalFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/**
 * Writes a journal through the real master loop, with scripted workers whose results and counters
 * are like a map's. It ends as a crash would leave it, at the worst moment for a recovery.
 */
final class CrashedJob implements MasterLoop.Effects {
  static final int WORKERS = 1_000;
  private static final int EVENTS_PER_TASK = 3;
  private static final int COUNTERS = 30;
  private static final ByteString RESULT =
      MapReduceResult.newBuilder().setShufflePort(13_562).build().toByteString();

  record Result(long finishedTasks, long events, long eventsAfterSnapshot) {}

  private final Deque<Runnable> writes = new ArrayDeque<>();
  private final List<ScriptedWorker> workers = new ArrayList<>();
  private final List<Counter> counters = new ArrayList<>();
  private final MasterLoop loop;
  private long now = System.currentTimeMillis();
  private long position;

  private CrashedJob(Journal.Recovered journal) {
    loop =
        new MasterLoop(
            journal,
            StartMaster.getDefaultInstance(),
            new MasterLoop.Setting(
                Policy.DEFAULT,
                MasterLoop.Setting.DEFAULT_SNAPSHOT_INTERVAL,
                false,
                () -> ++now,
                Runnable::run,
                writes::add,
                Runnable::run),
            this);
    Random random = new Random(1);
    for (int index = 0; index < COUNTERS; index++) {
      CounterName name =
          CounterName.newBuilder().setGroup("group").setName("counter " + index).build();
      counters.add(
          Counter.newBuilder().setName(name).setValue(random.nextLong(1L << (index + 1))).build());
    }
  }

  /** Progress reports make the journal {@code age} times as long as it would need to be. */
  static Result write(Path folder, int tasks, int age) throws IOException {
    LocalFolder journal = new LocalFolder(folder);
    Journal.Recovered empty = Journal.takeOver(journal, "bench");
    CrashedJob job = new CrashedJob(empty);
    long finished = tasks * 9L / 10;
    long gap =
        MasterLoop.Setting.eventsBetweenSnapshots(
            MasterLoop.Setting.DEFAULT_SNAPSHOT_INTERVAL, tasks);
    // A few short of due, since each snapshot is taken at the end of a whole decision.
    long end = age * ((finished * EVENTS_PER_TASK + 10L * WORKERS) / gap + 1) * gap - 10;
    try {
      job.run(tasks, end - finished * EVENTS_PER_TASK, finished);
    } finally {
      empty.journal().close();
    }
    // Leaves an empty segment behind, as a master that crashed at once would.
    Journal.Recovered check = Journal.takeOver(journal, "");
    check.journal().close();
    return new Result(finished, job.position, job.position - check.snapshotPosition());
  }

  private void run(int tasks, long progressUntil, long toFinish) throws IOException {
    loop.start();
    loop.post(Command.newBuilder().setSubmitJob(spec(tasks)).build());
    for (int index = 0; index < WORKERS; index++) {
      workers.add(new ScriptedWorker(index));
    }
    flush();
    // The first report with counters declares them, which is one event more.
    for (long next = 0; position < progressUntil - 1; flush()) {
      for (long round = Math.min(WORKERS, (progressUntil - position) / 2); round > 0; round--) {
        workers.get((int) (next++ % WORKERS)).report(false);
      }
    }
    for (long done = 0; done < toFinish; ) {
      workers.get((int) (done++ % WORKERS)).report(true);
      if (done % WORKERS == 0 || done == toFinish) {
        flush();
      }
    }
  }

  private void flush() throws IOException {
    while (!writes.isEmpty()) {
      writes.remove().run();
    }
    if (loop.ended().isDone()) {
      Services.await(loop.ended());
    }
  }

  private static JobSpec spec(int tasks) {
    StageSpec.Builder maps =
        StageSpec.newBuilder()
            .setName("map")
            .setRunner("mapreduce")
            .setPool("pool")
            .setTasks(tasks)
            .setMaxAttempts(4);
    for (long task = 0; task < tasks; task++) {
      maps.addTaskPayloads(ByteString.copyFromUtf8(Long.toString(120 * task)));
    }
    return JobSpec.newBuilder()
        .setId("job_1700000000000_0001")
        .addPools(PoolSpec.newBuilder().setName("pool"))
        .addStages(maps)
        .build();
  }

  private final class ScriptedWorker implements Peer {
    private final WorkerReport.Builder report = WorkerReport.newBuilder();
    private AttemptId attempt = AttemptId.getDefaultInstance();

    ScriptedWorker(int index) {
      report
          .setWorker(String.format(Locale.ROOT, "container_1700000000000_0001_01_%06d", index))
          .setStamp(1);
      AttachWorker.Builder attach =
          AttachWorker.newBuilder()
              .setNode("node-" + index / 10 + ".example:8041")
              .setPool("pool")
              .setSlots(1)
              .setReport(report);
      loop.post(Command.newBuilder().setAttachWorker(attach).build(), this, () -> {});
    }

    void report(boolean finishes) {
      report.setStamp(report.getStamp() + 1).clearAttempts();
      AttemptReport.Builder news =
          report
              .addAttemptsBuilder()
              .setAttempt(attempt)
              .setBeats(report.getStamp())
              .addAllCounters(counters);
      if (finishes) {
        news.setResult(RESULT);
      }
      loop.post(Command.newBuilder().setWorkerReport(report).build(), this, () -> {});
    }

    @Override
    public void send(MessageLite message) {
      ((FromMaster) message)
          .getOrders()
          .getLaunchesList()
          .forEach(launch -> attempt = launch.getAttempt());
    }

    @Override
    public void hangUp() {}
  }

  @Override
  public void publish(List<Event> events) {
    position = events.get(events.size() - 1).getPosition();
  }

  @Override
  public void provide(List<String> released, List<Backlog.Demand> demand) {}

  @Override
  public void archive(MasterLoop.FinishedJob job) {}
}
