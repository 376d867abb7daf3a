package dev.reprise.mapreduce.sort;

import dev.reprise.mapreduce.sort.SpillFiles.Spill;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.compress.CodecPool;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.Decompressor;
import org.apache.hadoop.mapred.IFileInputStream;
import org.apache.hadoop.mapred.IndexRecord;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.Merger;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.util.Progress;
import org.jspecify.annotations.Nullable;

/** Merges a map's spills, one partition after another, and deletes them when it is closed. */
final class SpillMerge implements Closeable {
  private final JobConf conf;
  private final SpillFiles files;
  private final List<Spill> spills;
  private final Reporter reporter;
  private final List<FSDataInputStream> opened = new ArrayList<>();
  private final List<IFileInputStream> segments = new ArrayList<>();
  private final List<Decompressor> decompressors = new ArrayList<>();

  SpillMerge(JobConf conf, SpillFiles files, List<Spill> spills, Reporter reporter) {
    this.conf = conf;
    this.files = files;
    this.spills = spills;
    this.reporter = reporter;
  }

  long length() {
    return spills.stream().mapToLong(Spill::length).sum();
  }

  RawKeyValueIterator inOnePass(
      int partition, @Nullable RawKeyValueIterator unspilled, KeyOrder order) throws IOException {
    endPartition();
    List<RawKeyValueIterator> inputs = new ArrayList<>();
    for (int number = 0; number < spills.size(); number++) {
      if (number == opened.size()) {
        opened.add(files.disk().open(spills.get(number).path()));
      }
      IndexRecord place = spills.get(number).index().getIndex(partition);
      opened.get(number).seek(place.startOffset);
      IFileInputStream segment = new IFileInputStream(opened.get(number), place.partLength, conf);
      segments.add(segment);
      inputs.add(new SegmentReader(decompress(segment), place.rawLength, records -> {}));
    }
    if (unspilled != null) {
      inputs.add(unspilled);
    }
    return new Merge(inputs, order, 0);
  }

  /** By Hadoop's own merge, since its choice of passes decides the order of equal keys. */
  @SuppressWarnings("unchecked")
  RawKeyValueIterator inSeveralPasses(int partition, int factor) throws IOException {
    List<Merger.Segment<Object, Object>> parts = new ArrayList<>();
    for (Spill spill : spills) {
      IndexRecord place = spill.index().getIndex(partition);
      parts.add(
          new Merger.Segment<>(
              conf,
              files.disk(),
              spill.path(),
              place.startOffset,
              place.partLength,
              files.codec(),
              /* preserve= */ true));
    }
    return Merger.merge(
        conf,
        files.disk(),
        (Class<Object>) conf.getMapOutputKeyClass(),
        (Class<Object>) conf.getMapOutputValueClass(),
        files.codec(),
        parts,
        factor,
        new Path(conf.get(MRJobConfig.TASK_ATTEMPT_ID)),
        (RawComparator<Object>) conf.getOutputKeyComparator(),
        reporter,
        /* sortSegments= */ true,
        null,
        reporter.getCounter(TaskCounter.SPILLED_RECORDS),
        new Progress(),
        TaskType.MAP);
  }

  private InputStream decompress(InputStream stored) throws IOException {
    CompressionCodec codec = files.codec();
    Decompressor decompressor = codec == null ? null : CodecPool.getDecompressor(codec);
    if (codec == null || decompressor == null) {
      return stored;
    }
    decompressors.add(decompressor);
    return codec.createInputStream(stored, decompressor);
  }

  /** A decompressor or a combiner may stop short of the end, where the checksum is checked. */
  private void endPartition() throws IOException {
    for (IFileInputStream segment : segments) {
      if (segment.read() >= 0) {
        segment.transferTo(OutputStream.nullOutputStream());
      }
    }
    segments.clear();
    decompressors.forEach(CodecPool::returnDecompressor);
    decompressors.clear();
  }

  @Override
  public void close() throws IOException {
    try {
      endPartition();
    } finally {
      opened.forEach(IOUtils::closeStream);
    }
    for (Spill spill : spills) {
      files.disk().delete(spill.path(), false);
    }
  }
}
