package org.apache.hadoop.mapred;

import dev.reprise.mapreduce.sort.MapSort;
import java.io.IOException;
import java.io.InterruptedIOException;
import org.apache.hadoop.mapreduce.CryptoUtils;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.util.Progress;
import org.apache.hadoop.util.QuickSort;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/**
 * Plugs {@link MapSort} into a map task. For a job whose settings it does not cover, {@link #init}
 * throws, and the task goes on to the next collector in its list. It is in Hadoop's package because
 * the task's reporter and combiner are hidden there.
 */
@NullMarked
@SuppressWarnings("NullAway.Init")
public final class RepriseCollector<K, V> implements MapOutputCollector<K, V> {
  private static final String SPILL_LIMIT = "mapreduce.task.spill.files.count.limit";

  private Reporter reporter;
  private Progress sortPhase;
  private int partitions;
  private @Nullable MapSort<K, V> sort;

  @Override
  public synchronized void init(Context context) throws IOException, ClassNotFoundException {
    JobConf conf = context.getJobConf();
    if (CryptoUtils.isEncryptedSpillEnabled(conf)
        || conf.getInt(SPILL_LIMIT, -1) != -1
        || conf.getClass(MRJobConfig.MAP_SORT_CLASS, QuickSort.class) != QuickSort.class) {
      throw new IOException("only Hadoop's collector encrypts, limits spills or takes a sorter");
    }
    reporter = context.getReporter();
    sortPhase = context.getMapTask().getSortPhase();
    partitions = conf.getNumReduceTasks();
    sort =
        new MapSort<>(conf, context.getMapTask().getMapOutputFile(), reporter, combiner(context));
  }

  private static <K, V> MapSort.@Nullable Combiner<K, V> combiner(Context context)
      throws ClassNotFoundException {
    Task.CombinerRunner<K, V> runner =
        Task.CombinerRunner.create(
            context.getJobConf(),
            context.getMapTask().getTaskID(),
            context.getReporter().getCounter(TaskCounter.COMBINE_INPUT_RECORDS),
            context.getReporter(),
            null);
    if (runner == null) {
      return null;
    }
    return (pairs, out) -> {
      try {
        runner.combine(pairs, out);
      } catch (InterruptedException e) {
        throw (IOException) new InterruptedIOException("the combiner was interrupted").initCause(e);
      } catch (ClassNotFoundException e) {
        throw new IOException("the combiner lacks a class", e);
      }
    };
  }

  /** Some mappers call it from several threads. */
  @Override
  public synchronized void collect(K key, V value, int partition) throws IOException {
    reporter.progress();
    if (partition < 0 || partition >= partitions) {
      throw new IOException("Illegal partition for " + key + " (" + partition + ")");
    }
    if (sort == null) {
      throw new IOException("the map's output is closed");
    }
    sort.collect(key, value, partition);
  }

  /** After a failure, Hadoop calls it a second time. */
  @Override
  public synchronized void flush() throws IOException {
    MapSort<K, V> unfinished = sort;
    sort = null;
    if (unfinished != null) {
      unfinished.finish(sortPhase);
    }
  }

  @Override
  public void close() {}
}
