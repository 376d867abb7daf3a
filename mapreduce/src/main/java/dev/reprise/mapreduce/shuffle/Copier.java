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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies rounds of map output into a reducer's input. Several threads share one. */
final class Copier<K, V> {
  private static final Logger LOG = LoggerFactory.getLogger(Copier.class);

  /** Hadoop's counters of this group, which every reducer shows even when they are zero. */
  private static final String ERRORS = "Shuffle Errors";

  private static final List<String> ERROR_KINDS =
      List.of("BAD_ID", "CONNECTION", "IO_ERROR", "WRONG_LENGTH", "WRONG_MAP", "WRONG_REDUCE");
  private static final long BUSY_NODE_PAUSE_MILLIS = 1_000;

  private final ShuffleConsumerPlugin.Context<K, V> reduce;
  private final ReduceInput<K, V> gathered;
  private final FetchQueue queue;
  private final TaskContext master;
  private final LongSummaryStatistics segmentSizes = new LongSummaryStatistics();

  Copier(
      ShuffleConsumerPlugin.Context<K, V> reduce,
      ReduceInput<K, V> gathered,
      FetchQueue queue,
      TaskContext master) {
    this.master = master;
    this.reduce = reduce;
    this.gathered = gathered;
    this.queue = queue;
    ERROR_KINDS.forEach(kind -> reduce.getReporter().getCounter(ERRORS, kind));
  }

  void copyUntilInterrupted(int copier) throws InterruptedException {
    while (true) {
      gathered.awaitRoom();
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
    ReduceInput.Copy copy;
    try {
      copy = gathered.read(Names.toHadoop(input.getProducer()), segment, copier);
    } catch (IOException e) {
      throw new IOException(
          "the output of " + Names.toHadoop(input.getProducer()) + " cannot be read", e);
    }
    FetchQueue.Commit commit =
        () -> {
          copy.commit().run();
          reduce.getShuffledMapsCounter().increment(1);
          reduce.getReduceShuffleBytes().increment(segment.storedLength());
        };
    try {
      if (!queue.copied(input, commit)) {
        copy.discard().run();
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
}
