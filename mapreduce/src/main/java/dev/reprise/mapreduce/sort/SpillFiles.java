package dev.reprise.mapreduce.sort;

import java.io.IOException;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputFile;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.SpillRecord;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.util.ReflectionUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A map's spills and its output, named and laid out as Hadoop's are. */
final class SpillFiles {
  record Spill(Path path, SpillRecord index, long length) {}

  /** Is asked for each partition in turn. */
  interface Content {
    void write(int partition, SegmentWriter writer) throws IOException;
  }

  private static final Logger LOG = LoggerFactory.getLogger(SpillFiles.class);

  /** The NodeManager is in the files' group. */
  private static final FsPermission SERVABLE = new FsPermission((short) 0640);

  /** What a partition may add to the size of its records. */
  private static final int PARTITION_BYTES = 150;

  private final JobConf conf;
  private final MapOutputFile names;
  private final Reporter reporter;
  private final FileSystem disk;
  private final int partitions;
  private final @Nullable CompressionCodec codec;
  private final Counters.Counter spilledRecords;
  private final Counters.Counter outputBytes;
  private final byte[] block = new byte[SegmentWriter.BLOCK_BYTES];
  private int nextNumber;

  SpillFiles(JobConf conf, MapOutputFile names, Reporter reporter) throws IOException {
    this.conf = conf;
    this.names = names;
    this.reporter = reporter;
    disk = FileSystem.getLocal(conf).getRaw();
    partitions = conf.getNumReduceTasks();
    codec =
        conf.getCompressMapOutput()
            ? ReflectionUtils.newInstance(
                conf.getMapOutputCompressorClass(DefaultCodec.class), conf)
            : null;
    spilledRecords = reporter.getCounter(TaskCounter.SPILLED_RECORDS);
    outputBytes = reporter.getCounter(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES);
  }

  FileSystem disk() {
    return disk;
  }

  @Nullable CompressionCodec codec() {
    return codec;
  }

  /** The size is an estimate, by which a disk is chosen. */
  Spill writeSpill(long size, Content content) throws IOException {
    Spill spill = write(names.getSpillFileForWrite(nextNumber, withPartitions(size)), content);
    LOG.info("Finished spill {}", nextNumber++);
    return spill;
  }

  void writeOutput(long size, Content content) throws IOException {
    publish(write(names.getOutputFileForWrite(withPartitions(size)), content));
  }

  void renameToOutput(Spill spill) throws IOException {
    Path output = names.getOutputFileForWriteInVolume(spill.path());
    if (!disk.mkdirs(output.getParent()) || !disk.rename(spill.path(), output)) {
      throw new IOException("cannot rename " + spill.path() + " to " + output);
    }
    publish(new Spill(output, spill.index(), spill.length()));
  }

  private void publish(Spill output) throws IOException {
    Path index =
        names.getOutputIndexFileForWrite(
            (long) partitions * MapTask.MAP_OUTPUT_INDEX_RECORD_LENGTH);
    output.index().writeToFile(index, conf);
    outputBytes.increment(output.length());
    if (!SERVABLE.applyUMask(FsPermission.getUMask(conf)).equals(SERVABLE)) {
      disk.setPermission(output.path(), SERVABLE);
      disk.setPermission(index, SERVABLE);
    }
  }

  private long withPartitions(long size) {
    return size + (long) partitions * PARTITION_BYTES;
  }

  private Spill write(Path path, Content content) throws IOException {
    SpillRecord index = new SpillRecord(partitions);
    try (FSDataOutputStream file = disk.create(path)) {
      for (int partition = 0; partition < partitions; partition++) {
        SegmentWriter writer = new SegmentWriter(conf, file, codec, block, reporter);
        content.write(partition, writer);
        index.putIndex(writer.finish(), partition);
        spilledRecords.increment(writer.records());
      }
      return new Spill(path, index, file.getPos());
    }
  }
}
