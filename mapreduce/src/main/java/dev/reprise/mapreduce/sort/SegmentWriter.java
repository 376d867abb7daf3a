package dev.reprise.mapreduce.sort;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.mapred.IFile;
import org.apache.hadoop.mapred.IndexRecord;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.util.Progressable;
import org.jspecify.annotations.Nullable;

/**
 * Writes one partition of a file of map output. Hadoop's writer compresses it and adds the
 * checksum, but is given blocks of records, since each call of it passes several locks.
 */
final class SegmentWriter {
  static final int BLOCK_BYTES = 128 << 10;

  private final IFile.Writer<?, ?> segment;
  private final long start;
  private final byte[] block;
  private final Progressable progress;
  private int filled;
  private long records;

  SegmentWriter(
      Configuration conf,
      FSDataOutputStream file,
      @Nullable CompressionCodec codec,
      byte[] block,
      Progressable progress)
      throws IOException {
    this.start = file.getPos();
    this.segment = new IFile.Writer<>(conf, file, null, null, codec, null);
    this.block = block;
    this.progress = progress;
  }

  <K, V> void append(RecordEncoder<K, V> encoder, K key, V value) throws IOException {
    if (encoder.encode(key, value, block, filled, block.length)) {
      filled += encoder.recordLength();
      records++;
    } else {
      appendRecord(encoder.takeOverflow(), 0, encoder.recordLength());
    }
  }

  /** The bytes are a whole record, with its lengths. */
  void appendRecord(byte[] bytes, int offset, int length) throws IOException {
    put(bytes, offset, length);
    records++;
  }

  void appendAll(RawKeyValueIterator pairs) throws IOException {
    while (pairs.next()) {
      DataInputBuffer key = pairs.getKey();
      DataInputBuffer value = pairs.getValue();
      int keyLength = key.getLength() - key.getPosition();
      int valueLength = value.getLength() - value.getPosition();
      if (block.length - filled < Lengths.MAX_BYTES) {
        drain();
      }
      filled = Lengths.write(block, Lengths.write(block, filled, keyLength), valueLength);
      put(key.getData(), key.getPosition(), keyLength);
      put(value.getData(), value.getPosition(), valueLength);
      records++;
    }
  }

  long records() {
    return records;
  }

  IndexRecord finish() throws IOException {
    drain();
    segment.close();
    return new IndexRecord(start, segment.getRawLength(), segment.getCompressedLength());
  }

  private void put(byte[] bytes, int offset, int length) throws IOException {
    int done = 0;
    while (length - done > block.length - filled) {
      System.arraycopy(bytes, offset + done, block, filled, block.length - filled);
      done += block.length - filled;
      filled = block.length;
      drain();
    }
    System.arraycopy(bytes, offset + done, block, filled, length - done);
    filled += length - done;
  }

  private void drain() throws IOException {
    segment.getOutputStream().write(block, 0, filled);
    segment.updateCountersForExternalAppend(filled);
    filled = 0;
    progress.progress();
  }
}
