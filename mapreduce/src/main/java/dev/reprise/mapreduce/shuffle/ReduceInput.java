package dev.reprise.mapreduce.shuffle;

import dev.reprise.mapreduce.sort.KeyOrder;
import dev.reprise.mapreduce.sort.Merge;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.reduce.ExceptionReporter;
import org.apache.hadoop.mapreduce.task.reduce.MapHost;
import org.apache.hadoop.mapreduce.task.reduce.MapOutput;
import org.apache.hadoop.mapreduce.task.reduce.MergeManager;
import org.apache.hadoop.mapreduce.task.reduce.MergeManagerImpl;
import org.apache.hadoop.mapreduce.task.reduce.ShuffleClientMetrics;
import org.jspecify.annotations.Nullable;

/** Gathers a reducer's segments: those that can be held, and the rest in Hadoop's merge. */
final class ReduceInput<K, V> implements Closeable {
  /** A segment that has been read and checked, and is then either committed or discarded. */
  record Copy(FetchQueue.Commit commit, Runnable discard) {}

  /** One for the JVM, because Hadoop never unregisters any. */
  private static @Nullable ShuffleClientMetrics sharedMetrics;

  private final ShuffleConsumerPlugin.Context<K, V> reduce;
  private final ExceptionReporter failures;
  private final HeldSegments held;
  private final AtomicLong rawBytes = new AtomicLong();
  private volatile @Nullable MergeManager<K, V> merger;

  ReduceInput(ShuffleConsumerPlugin.Context<K, V> reduce, ExceptionReporter failures) {
    this.reduce = reduce;
    this.failures = failures;
    this.held = new HeldSegments(reduce);
  }

  void awaitRoom() throws InterruptedException {
    MergeManager<K, V> started = merger;
    if (started != null) {
      started.waitForResource();
    }
  }

  /** An IOException is the segment's fault. This node's own faults are unchecked. */
  Copy read(TaskAttemptID map, Segments.Segment segment, int copier)
      throws IOException, InterruptedException {
    Copy copy = holdOrMerge(map, segment, copier);
    return new Copy(
        () -> {
          copy.commit().run();
          rawBytes.addAndGet(segment.rawLength());
        },
        copy.discard());
  }

  private Copy holdOrMerge(TaskAttemptID map, Segments.Segment segment, int copier)
      throws IOException, InterruptedException {
    HeldSegments.Held checked = held.hold(segment);
    if (checked == null) {
      return readIntoMerger(map, segment, copier);
    }
    if (!checked.hasLongKey()) {
      return new Copy(() -> held.keep(checked), () -> held.drop(checked));
    }
    try {
      return readIntoMerger(
          map,
          new Segments.Segment(checked.bytes(), segment.storedLength(), segment.rawLength(), null),
          copier);
    } finally {
      held.drop(checked);
    }
  }

  private Copy readIntoMerger(TaskAttemptID map, Segments.Segment segment, int copier)
      throws IOException, InterruptedException {
    MapOutput<K, V> output = reserve(map, segment.rawLength(), copier);
    ShuffleClientMetrics metrics = metricsFor(reduce);
    try {
      output.shuffle(
          new MapHost("", ""),
          segment.bytes(),
          segment.storedLength(),
          segment.rawLength(),
          metrics,
          reduce.getReporter());
    } catch (IOException | RuntimeException | InternalError e) {
      // Decompressors meet damaged data with any of these.
      output.abort();
      throw e instanceof IOException cause ? cause : new IOException(e);
    }
    return new Copy(output::commit, output::abort);
  }

  private static synchronized ShuffleClientMetrics metricsFor(
      ShuffleConsumerPlugin.Context<?, ?> reduce) {
    if (sharedMetrics == null) {
      sharedMetrics = ShuffleClientMetrics.create(reduce.getReduceId(), reduce.getJobConf());
    }
    return sharedMetrics;
  }

  private MapOutput<K, V> reserve(TaskAttemptID map, long size, int copier)
      throws InterruptedException {
    try {
      while (true) {
        MapOutput<K, V> output = startMerger().reserve(map, size, copier);
        if (output != null) {
          return output;
        }
        // Memory is full. If no merge is freeing it yet, other copies are about to start one.
        awaitRoom();
        Thread.sleep(1);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private synchronized MergeManager<K, V> startMerger() {
    MergeManager<K, V> started = merger;
    if (started == null) {
      started =
          new MergeManagerImpl<>(
              reduce.getReduceId(),
              reduce.getJobConf(),
              reduce.getLocalFS(),
              reduce.getLocalDirAllocator(),
              reduce.getReporter(),
              reduce.getCodec(),
              reduce.getCombinerClass(),
              reduce.getCombineCollector(),
              reduce.getSpilledRecordsCounter(),
              reduce.getReduceCombineInputCounter(),
              reduce.getMergedMapOutputsCounter(),
              failures,
              reduce.getMergePhase(),
              reduce.getMapOutputFile());
      merger = started;
    }
    return started;
  }

  /** All that was committed, in order. */
  RawKeyValueIterator merge() throws IOException {
    List<RawKeyValueIterator> inputs = held.readers();
    MergeManager<K, V> started = merger;
    if (started != null) {
      RawKeyValueIterator rest;
      try {
        rest = started.close();
      } catch (Throwable e) {
        throw new IOException("the merge of map output failed", e);
      }
      if (inputs.isEmpty()) {
        return rest;
      }
      inputs.add(rest);
    }
    JobConf conf = reduce.getJobConf();
    Merge merged = new Merge(inputs, new KeyOrder(conf.getOutputKeyComparator()), rawBytes.get());
    return conf.getUseNewReducer()
            && new KeyOrder(conf.getOutputValueGroupingComparator()).isKnown()
        ? merged
        : new AtOffsetZero(merged);
  }

  @Override
  public void close() {
    held.close();
  }
}
