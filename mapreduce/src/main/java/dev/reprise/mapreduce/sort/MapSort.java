package dev.reprise.mapreduce.sort;

import dev.reprise.mapreduce.sort.SpillFiles.Content;
import dev.reprise.mapreduce.sort.SpillFiles.Spill;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputFile;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.util.Progress;
import org.jspecify.annotations.Nullable;

/** Sorts a map's output. It spills, combines and merges when Hadoop's collector would. */
public final class MapSort<K, V> {
  public interface Combiner<K, V> {
    void combine(RawKeyValueIterator pairs, OutputCollector<K, V> out) throws IOException;
  }

  private final JobConf conf;
  private final Reporter reporter;
  private final KeyOrder order;
  private final RecordEncoder<K, V> encoder;
  private final SpillFiles files;
  private final @Nullable Combiner<K, V> combiner;
  private final Counters.Counter outputRecords;
  private final Counters.Counter outputBytes;
  private final int capacity;
  private final SpillPoints spillPoints;
  private final List<Spill> spills = new ArrayList<>();
  private SortBuffer buffer;
  private @Nullable Thread spiller;
  private @Nullable RecordEncoder<K, V> combinedEncoder;

  /** A mapper may catch what {@link #collect} throws, and must not succeed with records missing. */
  private volatile @Nullable Throwable spillFailure;

  public MapSort(
      JobConf conf, MapOutputFile names, Reporter reporter, @Nullable Combiner<K, V> combiner)
      throws IOException {
    int megabytes = conf.getInt(MRJobConfig.IO_SORT_MB, MRJobConfig.DEFAULT_IO_SORT_MB);
    float spillShare = conf.getFloat(MRJobConfig.MAP_SORT_SPILL_PERCENT, 0.8f);
    if (megabytes < 1 || megabytes > Integer.MAX_VALUE >> 20 || spillShare <= 0 || spillShare > 1) {
      throw new IOException("no sort buffer has " + megabytes + " MB and spills at " + spillShare);
    }
    this.conf = conf;
    this.reporter = reporter;
    this.combiner = combiner;
    order = new KeyOrder(conf.getOutputKeyComparator());
    encoder = new RecordEncoder<>(conf, "map");
    files = new SpillFiles(conf, names, reporter);
    outputRecords = reporter.getCounter(TaskCounter.MAP_OUTPUT_RECORDS);
    outputBytes = reporter.getCounter(TaskCounter.MAP_OUTPUT_BYTES);
    if (combiner != null) {
      reporter.getCounter(TaskCounter.COMBINE_OUTPUT_RECORDS);
    }
    capacity = megabytes << 20;
    buffer = new SortBuffer(capacity, order);
    spillPoints = new SpillPoints(capacity, spillShare);
  }

  public void collect(K key, V value, int partition) throws IOException {
    checkSpills();
    boolean isAdded = buffer.add(encoder, key, value, partition);
    outputRecords.increment(1);
    outputBytes.increment(encoder.pairLength());
    try {
      if (isAdded || addOverflow(partition)) {
        spillPoints.add(encoder.keyLength(), encoder.pairLength());
        if (spillPoints.isDue()) {
          spillAmidMap();
          spillPoints.spilledWhenDue(outputBytes.getValue() / outputRecords.getValue());
        }
      }
    } catch (IOException | RuntimeException | Error e) {
      if (spillFailure == null) {
        spillFailure = e;
      }
      checkSpills();
    }
  }

  private void checkSpills() throws IOException {
    if (spillFailure != null) {
      throw new IOException("Spill failed", spillFailure);
    }
  }

  /** Says whether the record is now in the buffer. One that is larger has a spill to itself. */
  private boolean addOverflow(int partition) throws IOException {
    awaitSpill();
    if (buffer.addOverflow(encoder, partition)) {
      return true;
    }
    spillAmidMap();
    awaitSpill();
    spillPoints.spilledForRoom();
    if (buffer.addOverflow(encoder, partition)) {
      return true;
    }
    spillAlone(partition);
    spillPoints.spilledOneRecord();
    return false;
  }

  /**
   * A combiner gets a thread of its own, as in Hadoop: it must not share the mapper's
   * thread-locals, and may need a lock that the mapper holds. The map goes on until a small buffer
   * is full.
   */
  private void spillAmidMap() throws IOException {
    awaitSpill();
    if (combiner == null || buffer.isEmpty()) {
      spill(buffer);
      return;
    }
    SortBuffer full = buffer;
    buffer = new SortBuffer(capacity, order);
    spiller =
        new Thread(null, () -> spillAndRelease(full), "spill", 0, /* inheritThreadLocals= */ false);
    spiller.setContextClassLoader(Thread.currentThread().getContextClassLoader());
    spiller.setDaemon(true);
    spiller.start();
  }

  private void spillAndRelease(SortBuffer full) {
    try {
      spill(full);
      full.release();
    } catch (Throwable e) {
      spillFailure = e;
    }
  }

  private void awaitSpill() throws IOException {
    if (spiller != null) {
      try {
        spiller.join();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("interrupted while a spill was written");
      }
      spiller = null;
    }
    checkSpills();
  }

  private void spill(SortBuffer records) throws IOException {
    if (!records.isEmpty()) {
      spills.add(files.writeSpill(records.recordBytes(), sorted(records)));
      records.clear();
    }
  }

  private void spillAlone(int itsPartition) throws IOException {
    Content content =
        (partition, writer) -> {
          if (partition == itsPartition) {
            writer.appendOverflow(encoder);
          }
        };
    spills.add(files.writeSpill(encoder.recordLength(), content));
  }

  private Content sorted(SortBuffer records) {
    SortBuffer.Sorted sorted = records.sort(reporter);
    return (partition, writer) -> {
      if (sorted.select(partition) && combiner != null) {
        combine(combiner, sorted, writer);
      } else {
        sorted.copyTo(writer);
      }
    };
  }

  private void combine(Combiner<K, V> with, RawKeyValueIterator pairs, SegmentWriter writer)
      throws IOException {
    if (combinedEncoder == null) {
      combinedEncoder = new RecordEncoder<>(conf, "combiner");
    }
    RecordEncoder<K, V> combined = combinedEncoder;
    Counters.Counter records = reporter.getCounter(TaskCounter.COMBINE_OUTPUT_RECORDS);
    with.combine(
        pairs,
        (key, value) -> {
          synchronized (combined) {
            writer.append(combined, key, value);
            records.increment(1);
            reporter.progress();
          }
        });
  }

  /** Writes the map's output, and lets go of the buffer. */
  public void finish(Progress progress) throws IOException {
    awaitSpill();
    if (spills.isEmpty()) {
      files.writeOutput(buffer.recordBytes(), sorted(buffer));
    } else if (spills.size() == 1 && buffer.isEmpty()) {
      files.renameToOutput(spills.get(0));
    } else {
      mergeSpills(progress);
    }
    buffer.release();
    progress.complete();
  }

  /** What is still in the buffer is merged from there, unless a combiner must see it first. */
  private void mergeSpills(Progress progress) throws IOException {
    int mergeFactor = conf.getInt(MRJobConfig.IO_SORT_FACTOR, MRJobConfig.DEFAULT_IO_SORT_FACTOR);
    if (combiner != null || spills.size() >= mergeFactor) {
      spill(buffer);
    }
    if (buffer.isEmpty()) {
      encoder.letGo();
      buffer.release();
    }
    boolean combines = spills.size() >= conf.getInt(MRJobConfig.MAP_COMBINE_MIN_SPILLS, 3);
    SortBuffer.Sorted rest = buffer.sort(reporter);
    // They are the last spill, whether or not it is written.
    reporter.incrCounter(TaskCounter.SPILLED_RECORDS, buffer.count());
    try (SpillMerge merge = new SpillMerge(conf, files, spills, reporter)) {
      files.writeOutput(
          merge.length() + buffer.recordBytes(),
          (partition, writer) -> {
            RawKeyValueIterator merged =
                spills.size() > mergeFactor
                    ? merge.inSeveralPasses(partition, mergeFactor)
                    : merge.inOnePass(partition, rest.select(partition) ? rest : null, order);
            if (combines && combiner != null) {
              combine(combiner, merged, writer);
            } else {
              writer.appendAll(merged);
            }
            progress.set((partition + 1f) / conf.getNumReduceTasks());
          });
    }
  }
}
