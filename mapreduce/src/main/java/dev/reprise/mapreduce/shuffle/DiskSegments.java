package dev.reprise.mapreduce.shuffle;

import dev.reprise.mapreduce.Names;
import dev.reprise.proto.Input;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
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

  @Override
  public Segment next(Input input) throws IOException {
    close();
    IndexEntry entry = IndexEntry.read(localDirs, Names.toHadoop(input.getProducer()), partition);
    data = new RandomAccessFile(entry.data().toFile(), "r");
    data.seek(entry.offset());
    return new Segment(
        new FileInputStream(data.getFD()), entry.storedLength(), entry.rawLength(), entry);
  }

  @Override
  public void close() throws IOException {
    if (data != null) {
      data.close();
      data = null;
    }
  }
}
