package dev.reprise.mapreduce.shuffle;

import dev.reprise.mapreduce.Names;
import dev.reprise.proto.Input;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import org.apache.hadoop.mapred.MapTask;
import org.jspecify.annotations.Nullable;

/** Map output on this node, read from the folders that all the job's workers here share. */
final class DiskSegments implements Segments {
  private final String[] localDirs;
  private final int partition;
  private @Nullable RandomAccessFile data;

  DiskSegments(String[] localDirs, int partition) {
    this.localDirs = localDirs;
    this.partition = partition;
  }

  /** Reads one record of the index. A wrong one is caught by the data's own checksum. */
  @Override
  public Segment next(Input input) throws IOException {
    close();
    String file = "output/" + Names.toHadoop(input.getProducer()) + "/file.out";
    byte[] entry = new byte[MapTask.MAP_OUTPUT_INDEX_RECORD_LENGTH];
    try (RandomAccessFile index = open(file + ".index")) {
      index.seek((long) partition * entry.length);
      index.readFully(entry);
    }
    LongBuffer offsetRawStored = ByteBuffer.wrap(entry).asLongBuffer();
    data = open(file);
    data.seek(offsetRawStored.get(0));
    return new Segment(
        new FileInputStream(data.getFD()), offsetRawStored.get(2), offsetRawStored.get(1));
  }

  private RandomAccessFile open(String name) throws IOException {
    for (String folder : localDirs) {
      File file = new File(folder, name);
      if (file.exists()) {
        return new RandomAccessFile(file, "r");
      }
    }
    throw new NoSuchFileException(name, null, "it is in none of " + Arrays.toString(localDirs));
  }

  @Override
  public void close() throws IOException {
    if (data != null) {
      data.close();
      data = null;
    }
  }
}
