package dev.reprise.mapreduce.shuffle;

import dev.reprise.mapreduce.sort.LongestKey;
import dev.reprise.mapreduce.sort.SegmentReader;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.mapred.IFileInputStream;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.jspecify.annotations.Nullable;

/**
 * Map output that goes to the reducer with no merge before. Each segment is checked when it
 * arrives, so that damage is the map's fault, and its file is then held open, so that it cannot
 * vanish. One from another node is first copied to this node's disk.
 */
final class HeldSegments implements Closeable {
  /**
   * A checked segment, at its start.
   *
   * @param hasLongKey so that a merge of many like it, which holds a key of each, could fill the
   *     heap
   */
  record Held(InputStream bytes, long storedLength, boolean hasLongKey) {}

  /** The reducer may need its heap, so the readers' blocks take only this part. */
  private static final int HEAP_DIVISOR = 32;

  /** It also bounds the open files, at 512. */
  private static final long MAX_BYTES = 512L * SegmentReader.BLOCK_BYTES;

  private static final int READER_BYTES = 1_024;
  private static final int CHECKSUM_BYTES = Integer.BYTES;

  private final ShuffleConsumerPlugin.Context<?, ?> reduce;
  private final JobConf conf;
  private final boolean keepsFetchedInMemory;
  private final List<Held> kept = new ArrayList<>();
  private long room;
  private int copies;

  HeldSegments(ShuffleConsumerPlugin.Context<?, ?> reduce) {
    this.reduce = reduce;
    conf = reduce.getJobConf();
    keepsFetchedInMemory = conf.getFloat(MRJobConfig.REDUCE_INPUT_BUFFER_PERCENT, 0) > 0;
    long heap =
        conf.getLong(MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES, Runtime.getRuntime().maxMemory());
    // A decompressor's memory is unknown, and can be megabytes.
    room = reduce.getCodec() == null ? Math.min(MAX_BYTES, heap / HEAP_DIVISOR) : 0;
  }

  /** Null, with nothing read, if the segment is for Hadoop's merge. */
  @Nullable Held hold(Segments.Segment segment) throws IOException {
    long length = segment.storedLength();
    IndexEntry place = segment.onThisNode();
    if (length <= CHECKSUM_BYTES
        || length != segment.rawLength() + CHECKSUM_BYTES
        || (place == null && keepsFetchedInMemory)
        || !takeRoom(cost(length))) {
      return null;
    }
    try {
      if (isSmall(length)) {
        byte[] bytes = segment.bytes().readNBytes((int) length);
        boolean hasLongKey =
            check(new ByteArrayInputStream(bytes), length, OutputStream.nullOutputStream());
        return new Held(new ByteArrayInputStream(bytes), length, hasLongKey);
      }
      return place == null ? copy(segment) : openChecked(place);
    } catch (IOException e) {
      returnRoom(cost(length));
      throw e;
    }
  }

  private static boolean isSmall(long length) {
    return length <= SegmentReader.BLOCK_BYTES / 2;
  }

  /** A small one is in memory twice: as it came, and in its reader's block. */
  private static long cost(long length) {
    return READER_BYTES + (isSmall(length) ? 2 * length : SegmentReader.BLOCK_BYTES);
  }

  private synchronized boolean takeRoom(long bytes) {
    boolean fits = bytes <= room;
    room -= fits ? bytes : 0;
    return fits;
  }

  private synchronized void returnRoom(long bytes) {
    room += bytes;
  }

  private Held openChecked(IndexEntry place) throws IOException {
    FileInputStream file = new FileInputStream(place.data().toFile());
    try {
      file.getChannel().position(place.offset());
      boolean hasLongKey = check(file, place.storedLength(), OutputStream.nullOutputStream());
      file.getChannel().position(place.offset());
      return new Held(file, place.storedLength(), hasLongKey);
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  /** The file has no name once it is open, so its space is freed however the attempt ends. */
  private Held copy(Segments.Segment segment) throws IOException {
    Path path = onOwnDisk(() -> newCopy(segment.storedLength()));
    try (OutputStream out = onOwnDisk(() -> Files.newOutputStream(path))) {
      boolean hasLongKey = check(segment.bytes(), segment.storedLength(), out);
      return new Held(
          onOwnDisk(() -> new FileInputStream(path.toFile())), segment.storedLength(), hasLongKey);
    } finally {
      Files.deleteIfExists(path);
    }
  }

  private synchronized Path newCopy(long length) throws IOException {
    String name = reduce.getReduceId() + "_fetched_" + copies++;
    return Path.of(
        reduce.getLocalDirAllocator().getLocalPathForWrite(name, length, conf).toUri().getPath());
  }

  /** Says whether it has a key that is longer than a reader's block. */
  private boolean check(InputStream in, long length, OutputStream copy) throws IOException {
    LongestKey longest = new LongestKey();
    IFileInputStream checked = new IFileInputStream(in, length, conf);
    byte[] block = new byte[(int) Math.min(length, SegmentReader.BLOCK_BYTES)];
    for (long left = length; left > 0; ) {
      int read = checked.readWithChecksum(block, 0, block.length);
      left -= read;
      longest.scan(block, read);
      try {
        copy.write(block, 0, read);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      reduce.getReporter().progress();
    }
    return longest.length() > SegmentReader.BLOCK_BYTES;
  }

  private interface DiskWork<T> {
    T run() throws IOException;
  }

  /** A failure there is not the map's. */
  private static <T> T onOwnDisk(DiskWork<T> work) {
    try {
      return work.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  synchronized void keep(Held held) {
    kept.add(held);
  }

  void drop(Held held) {
    IOUtils.closeStream(held.bytes());
    returnRoom(cost(held.storedLength()));
  }

  /** The counters are as in Hadoop's last merge, which counts what it reads as spilled. */
  synchronized List<RawKeyValueIterator> readers() {
    List<RawKeyValueIterator> readers = new ArrayList<>();
    for (Held held : kept) {
      readers.add(
          new SegmentReader(
              new IFileInputStream(held.bytes(), held.storedLength(), conf),
              held.storedLength(),
              reduce.getSpilledRecordsCounter()::increment));
    }
    reduce.getMergedMapOutputsCounter().increment(kept.size());
    return readers;
  }

  @Override
  public synchronized void close() {
    kept.forEach(held -> IOUtils.closeStream(held.bytes()));
    kept.clear();
  }
}
