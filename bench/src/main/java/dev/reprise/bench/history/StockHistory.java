package dev.reprise.bench.history;

import static java.util.Objects.requireNonNull;

import dev.reprise.engine.client.JobReplica;
import dev.reprise.events.EventCursor;
import dev.reprise.mapreduce.report.FinishedJob;
import dev.reprise.mapreduce.report.HistoryServerFiles;
import dev.reprise.proto.Event;
import dev.reprise.recovery.source.HistorySource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.jobhistory.JobHistoryParser;

/** Hadoop's side, in a JVM that has Hadoop. */
final class StockHistory {
  private StockHistory() {}

  /** Writes the job as a binary {@code .jhist}, with Hadoop's own writer. */
  static void write(HistorySource history, Path jhist) throws IOException {
    JobReplica replica = new JobReplica(ScriptedJob.ID, line -> {});
    try (EventCursor events = history.after(0)) {
      for (Event event = events.next(); event != null; event = events.next()) {
        replica.accept(event);
      }
    }
    JobConf conf = new JobConf();
    conf.set("mapreduce.jobhistory.intermediate-done-dir", jhist + ".done");
    FinishedJob job =
        replica.read(
            view -> new FinishedJob(requireNonNull(view.job()), view.ledger(), conf, "default", 1));
    Files.move(Path.of(new HistoryServerFiles(conf).publish(job).toUri()), jhist);
  }

  /** Counts the tasks that it finds with their counters. Its file system is ready beforehand. */
  static Callable<Long> parserOf(Path jhist) throws IOException {
    FileSystem fs = FileSystem.getLocal(new Configuration()).getRaw();
    return () ->
        new JobHistoryParser(fs, jhist.toString())
            .parse().getAllTasks().values().stream()
                .filter(
                    task ->
                        task.getCounters().findCounter(TaskCounter.MAP_INPUT_RECORDS).getValue()
                            > 0)
                .count();
  }
}
