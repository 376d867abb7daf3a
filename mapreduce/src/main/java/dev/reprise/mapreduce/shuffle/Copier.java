package dev.reprise.mapreduce.shuffle;

import dev.reprise.engine.TaskContext;
import dev.reprise.mapreduce.Names;
import dev.reprise.proto.Input;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapreduce.task.reduce.MapHost;
import org.apache.hadoop.mapreduce.task.reduce.MapOutput;
import org.apache.hadoop.mapreduce.task.reduce.MergeManager;
import org.apache.hadoop.mapreduce.task.reduce.ShuffleClientMetrics;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies rounds of map output into Hadoop's merge. Several threads share one. */
final class Copier<K, V> {
  private static final Logger LOG = LoggerFactory.getLogger(Copier.class);

  /** Hadoop's counters of this group, which every reducer shows even when they are zero. */
  private static final String ERRORS = "Shuffle Errors";

  private static final List<String> ERROR_KINDS =
      List.of("BAD_ID", "CONNECTION", "IO_ERROR", "WRONG_LENGTH", "WRONG_MAP", "WRONG_REDUCE");
  private static final long BUSY_NODE_PAUSE_MILLIS = 1_000;

  /** One for the JVM, because Hadoop never unregisters any. */
  private static @Nullable ShuffleClientMetrics sharedMetrics;

  private final ShuffleConsumerPlugin.Context<K, V> reduce;
  private final MergeManager<K, V> merger;
  private final FetchQueue queue;
  private final TaskContext master;
  private final LongSummaryStatistics segmentSizes = new LongSummaryStatistics();
  private final ShuffleClientMetrics metrics;

  Copier(
      ShuffleConsumerPlugin.Context<K, V> reduce,
      MergeManager<K, V> merger,
      FetchQueue queue,
      TaskContext master) {
    this.master = master;
    this.reduce = reduce;
    this.merger = merger;
    this.queue = queue;

    this.metrics = metricsFor(reduce);
    ERROR_KINDS.forEach(kind -> reduce.getReporter().getCounter(ERRORS, kind));
  }

  private static synchronized ShuffleClientMetrics metricsFor(
      ShuffleConsumerPlugin.Context<?, ?> reduce) {
    if (sharedMetrics == null) {
      sharedMetrics = ShuffleClientMetrics.create(reduce.getReduceId(), reduce.getJobConf());
    }
    return sharedMetrics;
  }

  void copyUntilInterrupted(int copier) throws InterruptedException {
    while (true) {
      merger.waitForResource();
      FetchQueue.Round round = queue.take();
      try (Segments segments = open(round)) {
        for (Input input : round.inputs()) {
          copy(input, segments.next(input), copier);
        }
      } catch (ServedSegments.NodeBusyException e) {
        Thread.sleep(BUSY_NODE_PAUSE_MILLIS);
      } catch (IOException e) {
        LOG.warn("Could not fetch map output from {}", round.node(), e);
        boolean unreachable = e instanceof ServedSegments.NodeUnreachableException;
        reduce.getReporter().incrCounter(ERRORS, unreachable ? "CONNECTION" : "IO_ERROR", 1);
        reduce.getFailedShuffleCounter().increment(1);
        queue.failed(round, unreachable, e);
      } finally {
        queue.release(round);
      }
    }
  }

  private Segments open(FetchQueue.Round round) throws IOException {
    JobConf conf = reduce.getJobConf();
    return round.node().equals(master.node())
        ? new DiskSegments(conf.getLocalDirs(), reduce.getReduceId().getTaskID().getId())
        : new ServedSegments(
            round, reduce.getReduceId(), reduce.getReduceTask().getShuffleSecret(), conf);
  }

  /**
   * An IOException is the output's fault. This node's own faults are unchecked, and fail the
   * reducer.
   */
  private void copy(Input input, Segments.Segment segment, int copier)
      throws IOException, InterruptedException {
    if (segment.storedLength() < 0 || segment.rawLength() < 0) {
      throw new IOException(
          "the output of " + Names.toHadoop(input.getProducer()) + " has a negative length");
    }
    estimateSize(segment.rawLength());
    MapOutput<K, V> output = reserve(input, segment.rawLength(), copier);
    try {
      output.shuffle(
          new MapHost(input.getNode(), ""),
          segment.bytes(),
          segment.storedLength(),
          segment.rawLength(),
          metrics,
          reduce.getReporter());
    } catch (IOException | RuntimeException | InternalError e) {
      // Decompressors meet damaged data with any of these.
      output.abort();
      throw new IOException(
          "the output of " + Names.toHadoop(input.getProducer()) + " cannot be read", e);
    }
    FetchQueue.Commit commit =
        () -> {
          output.commit();
          reduce.getShuffledMapsCounter().increment(1);
          reduce.getReduceShuffleBytes().increment(segment.storedLength());
        };
    try {
      if (!queue.copied(input, commit)) {
        output.abort();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Before the copy, so that a reducer with much to fetch is known for a big one in time. */
  private synchronized void estimateSize(long segmentSize) {
    segmentSizes.accept(segmentSize);
    master.reportSize((long) (segmentSizes.getAverage() * master.launch().getProducers()));
  }

  private MapOutput<K, V> reserve(Input input, long size, int copier) throws InterruptedException {
    try {
      while (true) {
        MapOutput<K, V> output = merger.reserve(Names.toHadoop(input.getProducer()), size, copier);
        if (output != null) {
          return output;
        }
        // Memory is full. If no merge is freeing it yet, other copies in flight are about to start
        // one.
        merger.waitForResource();
        Thread.sleep(1);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
