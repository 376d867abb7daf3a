package dev.reprise.system.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificDatumWriter;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.jobhistory.AMStartedEvent;
import org.apache.hadoop.mapreduce.jobhistory.Event;
import org.apache.hadoop.mapreduce.jobhistory.HistoryEvent;
import org.apache.hadoop.mapreduce.jobhistory.JobFinishedEvent;
import org.apache.hadoop.mapreduce.jobhistory.JobInitedEvent;
import org.apache.hadoop.mapreduce.jobhistory.JobSubmittedEvent;
import org.apache.hadoop.mapreduce.jobhistory.MapAttemptFinishedEvent;
import org.apache.hadoop.mapreduce.jobhistory.ReduceAttemptFinishedEvent;
import org.apache.hadoop.mapreduce.jobhistory.TaskAttemptStartedEvent;
import org.apache.hadoop.mapreduce.jobhistory.TaskAttemptUnsuccessfulCompletionEvent;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** Writes the stock history of 100,000 tasks on 500 slots, with a slow node and some failures. */
final class LargeJhist {
  static final String SLOW_NODE = "node-17";

  private static final int MAPS = 99_500;
  private static final int SLOTS = 500;
  private static final long START = 1_700_000_000_000L;
  private static final JobID JOB = new JobID(Long.toString(START), 1);
  private static final ApplicationAttemptId MASTER =
      ApplicationAttemptId.newInstance(ApplicationId.newInstance(START, 1), 1);

  private record Slot(String node, long freeAt) {}

  private final SpecificDatumWriter<Event> writer = new SpecificDatumWriter<>(Event.class);
  private final BinaryEncoder out;
  private final Random random = new Random(1);
  private final Counters counters = new Counters();
  private final Queue<Slot> slots = new PriorityQueue<>(Comparator.comparingLong(Slot::freeAt));
  private long containers;
  private long end;

  private LargeJhist(OutputStream file) {
    out = EncoderFactory.get().binaryEncoder(file, null);
  }

  static Path write(Path path) throws IOException {
    try (OutputStream file = Files.newOutputStream(path)) {
      file.write(("Avro-Binary\n" + Event.getClassSchema() + "\n").getBytes(UTF_8));
      new LargeJhist(file).writeJob();
    }
    return path;
  }

  private void writeJob() throws IOException {
    counters.findCounter(TaskCounter.CPU_MILLISECONDS).setValue(9_000);
    write(new AMStartedEvent(MASTER, START, container(), "node-0", 1, 2, START));
    write(new JobSubmittedEvent(JOB, "nightly index", "user", START, "", Map.of(), "default"));
    write(new JobInitedEvent(JOB, START, MAPS, SLOTS, "INITED", false));
    IntStream.range(0, SLOTS).forEach(slot -> slots.add(new Slot("node-" + slot / 10, START)));
    for (int task = 0; task < MAPS; task++) {
      run(new TaskID(JOB, TaskType.MAP, task), START, 10_000);
    }
    long mapsEnd = end;
    for (int task = 0; task < SLOTS; task++) {
      run(new TaskID(JOB, TaskType.REDUCE, task), mapsEnd, 120_000);
    }
    write(new JobFinishedEvent(JOB, end, MAPS, SLOTS, 0, 0, 0, 0, counters, counters, counters));
    out.flush();
  }

  private void run(TaskID task, long ready, int millis) throws IOException {
    Slot slot = slots.remove();
    String node = slot.node();
    TaskType type = task.getTaskType();
    long time = Math.max(ready, slot.freeAt());
    TaskAttemptID attempt = new TaskAttemptID(task, 0);
    if (task.getId() % 5_000 == 2_500) {
      write(new TaskAttemptStartedEvent(attempt, type, time, node, 1, 2, container(), "", ""));
      time += millis;
      write(
          new TaskAttemptUnsuccessfulCompletionEvent(
              attempt, type, "FAILED", time, node, "Error: reset"));
      attempt = new TaskAttemptID(task, 1);
    }
    write(new TaskAttemptStartedEvent(attempt, type, time, node, 1, 2, container(), "", ""));
    long done =
        time + (long) (millis * random.nextDouble(0.8, 1.2) * (node.equals(SLOW_NODE) ? 5 : 1));
    write(
        type == TaskType.MAP
            ? new MapAttemptFinishedEvent(
                attempt, type, "SUCCEEDED", done, done, node, 1, "", "", counters, null)
            : new ReduceAttemptFinishedEvent(
                attempt,
                type,
                "SUCCEEDED",
                time + millis / 3,
                time + millis / 3,
                done,
                node,
                1,
                "",
                "",
                counters,
                null));
    slots.add(new Slot(node, done));
    end = Math.max(end, done);
  }

  private ContainerId container() {
    return ContainerId.newContainerId(MASTER, ++containers);
  }

  private void write(HistoryEvent event) throws IOException {
    writer.write(new Event(event.getEventType(), event.getDatum()), out);
  }
}
