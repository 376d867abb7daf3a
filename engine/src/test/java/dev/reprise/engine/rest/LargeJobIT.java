package dev.reprise.engine.rest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.engine.session.SessionSetting;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptStarted;
import dev.reprise.proto.AttemptSucceeded;
import dev.reprise.proto.CounterName;
import dev.reprise.proto.CounterValues;
import dev.reprise.proto.CountersDeclared;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.JobStarted;
import dev.reprise.proto.JobSubmitted;
import dev.reprise.proto.MasterStarted;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.StageOpened;
import dev.reprise.proto.TaskSucceeded;
import dev.reprise.proto.WorkerAttached;
import dev.reprise.proto.api.AttemptInfo;
import dev.reprise.proto.api.AttemptPage;
import dev.reprise.recovery.Journal;
import dev.reprise.recovery.LocalFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Public for its {@code main}, which runs in a JVM with a heap of its own. */
public class LargeJobIT {
  private static final int TASKS = 200_000;

  @Test
  @Timeout(900)
  void twoHundredThousandTasksAreAnsweredForIn256Megabytes(@TempDir Path folder) throws Exception {
    Path output = folder.resolve("output");
    Process master =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "-XX:+ExitOnOutOfMemoryError",
                "-cp",
                System.getProperty("java.class.path"),
                LargeJobIT.class.getName(),
                folder.toString())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(master.waitFor()).as(Files.readString(output)).isZero();
      System.out.print(Files.readString(output));
    } finally {
      master.descendants().forEach(ProcessHandle::destroyForcibly);
      master.destroyForcibly();
    }
  }

  public static void main(String[] arguments) throws Exception {
    Path folder = Path.of(arguments[0]);
    try (Served served = new Served(folder)) {
      journalAllButTheLastTask(served);
      RestClient client = served.lead(10).client();
      assertThat(client.attempts("large", "", "").getAttemptsCount()).isEqualTo(1_000);
      served.session.master().outcome("large").block();
      assertThat(client.counters("large").getTotals(0).getValue()).isEqualTo(TASKS);
    }
    try (Served served = new Served(folder)) {
      new LocalFolder(served.jobStore()).deleteAll();
      pageThrough(served.lead(10).client());
    }
  }

  /** As an earlier master would have left it, since running them would take minutes. */
  private static void journalAllButTheLastTask(Served served) throws IOException {
    JobSpec.Builder job =
        Served.counting("large", TASKS)
            .setHistoryFolder(served.histories().toString())
            .addPools(PoolSpec.newBuilder().setName(SessionSetting.DEFAULT_POOL));
    job.getStagesBuilder(0).setPool(SessionSetting.DEFAULT_POOL);
    CountersDeclared.Builder names = CountersDeclared.newBuilder().setJob("large");
    CounterValues.Builder values = CounterValues.newBuilder();
    for (int id = 0; id < 30; id++) {
      names.addNames(CounterName.newBuilder().setGroup("group").setName("counter " + id));
      values.addIds(id).addValues(1L << id);
    }
    List<Event.Builder> beginning =
        List.of(
            Event.newBuilder().setMasterStarted(MasterStarted.newBuilder().setEpoch(1)),
            Event.newBuilder().setJobSubmitted(JobSubmitted.newBuilder().setSpec(job)),
            Event.newBuilder().setJobStarted(JobStarted.newBuilder().setJob("large")),
            Event.newBuilder()
                .setStageOpened(StageOpened.newBuilder().setJob("large").setStage("work")),
            Event.newBuilder().setCountersDeclared(names),
            Event.newBuilder()
                .setWorkerAttached(
                    WorkerAttached.newBuilder()
                        .setWorker("gone")
                        .setSlots(1)
                        .setPool(SessionSetting.DEFAULT_POOL)));
    try (Journal journal = Journal.takeOver(served.journal(), "journal").journal()) {
      List<Event> batch = new ArrayList<>();
      long position = 0;
      for (int task = -1; task < TASKS - 1; task++) {
        for (Event.Builder event : task < 0 ? beginning : successOf(task, values.build())) {
          batch.add(event.setPosition(++position).setTime(1).build());
        }
        if (batch.size() > 1_000 || task == TASKS - 2) {
          journal.append(batch, false);
          batch.clear();
        }
      }
    }
  }

  private static List<Event.Builder> successOf(int task, CounterValues counters) {
    AttemptId id = AttemptId.newBuilder().setJob("large").setStage("work").setTask(task).build();
    return List.of(
        Event.newBuilder()
            .setAttemptStarted(AttemptStarted.newBuilder().setAttempt(id).setWorker("gone")),
        Event.newBuilder()
            .setAttemptSucceeded(
                AttemptSucceeded.newBuilder().setAttempt(id).setCounters(counters)),
        Event.newBuilder().setTaskSucceeded(TaskSucceeded.newBuilder().setAttempt(id)));
  }

  private static void pageThrough(RestClient client) throws Exception {
    long start = System.nanoTime();
    int next = 0;
    String after = "";
    do {
      AttemptPage page = client.attempts("large", "", after);
      if (after.isEmpty()) {
        System.out.println("First page after " + (System.nanoTime() - start) / 1_000_000 + " ms");
      }
      for (AttemptInfo attempt : page.getAttemptsList()) {
        assertThat(attempt.getId().getTask()).isEqualTo(next++);
      }
      after = page.getNext();
    } while (!after.isEmpty());
    System.out.println("Last page after " + (System.nanoTime() - start) / 1_000_000 + " ms");
    assertThat(next).isEqualTo(TASKS);
  }
}
