package dev.reprise.mapreduce.sort;

import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.mapred.IFile;
import org.apache.hadoop.mapred.IndexRecord;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.util.Progressable;
import org.jspecify.annotations.Nullable;

/**
 * Writes one partition of a file of map output. Hadoop's writer adds the checksum, but is given
 * blocks of records, since each call of it passes several locks. Where it compresses, it gets them
 * one by one, since codecs such as Snappy cut their output by the sizes of the writes.
 */
final class SegmentWriter {
  static final int BLOCK_BYTES = 128 << 10;

  private final IFile.Writer<Object, Object> segment;
  private final boolean compresses;
  private final long start;
  private final byte[] block;
  private final Progressable progress;
  private final DataInputBuffer rawKey = new DataInputBuffer();
  private final DataInputBuffer rawValue = new DataInputBuffer();
  private int filled;
  private long records;

  @SuppressWarnings("unchecked")
  SegmentWriter(
      JobConf conf,
      FSDataOutputStream file,
      @Nullable CompressionCodec codec,
      byte[] block,
      Progressable progress)
      throws IOException {
    this.start = file.getPos();
    this.compresses = codec != null;
    this.segment =
        new IFile.Writer<>(
            conf,
            file,
            compresses ? (Class<Object>) conf.getMapOutputKeyClass() : null,
            compresses ? (Class<Object>) conf.getMapOutputValueClass() : null,
            codec,
            null);
    this.block = block;
    this.progress = progress;
  }

  <K, V> void append(RecordEncoder<K, V> encoder, K key, V value) throws IOException {
    if (compresses) {
      segment.append(key, value);
      records++;
    } else if (encoder.encode(key, value, block, filled, block.length)) {
      filled += encoder.recordLength();
      records++;
    } else {
      appendOverflow(encoder);
    }
  }

  void appendOverflow(RecordEncoder<?, ?> encoder) throws IOException {
    try (InputStream record = encoder.takeOverflow()) {
      do {
        drain();
        filled = record.readNBytes(block, 0, block.length);
      } while (filled == block.length);
    }
    // What Hadoop's writer is given next must not overtake it.
    drain();
    records++;
  }

  /** The bytes are a whole record, with its lengths. */
  void appendRecord(byte[] bytes, int offset, int length) throws IOException {
    if (compresses) {
      int keyLength = Lengths.read(bytes, offset);
      int valueLength = Lengths.read(bytes, offset + Lengths.size(keyLength));
      int valueStart = offset + length - valueLength;
      rawKey.reset(bytes, valueStart - keyLength, keyLength);
      rawValue.reset(bytes, valueStart, valueLength);
      appendPair(rawKey, rawValue);
    } else {
      put(bytes, offset, length);
      records++;
    }
  }

  void appendAll(RawKeyValueIterator pairs) throws IOException {
    while (pairs.next()) {
      appendPair(pairs.getKey(), pairs.getValue());
    }
  }

  private void appendPair(DataInputBuffer key, DataInputBuffer value) throws IOException {
    records++;
    if (compresses) {
      segment.append(key, value);
      progress.progress();
      return;
    }
    int keyLength = key.getLength() - key.getPosition();
    int valueLength = value.getLength() - value.getPosition();
    if (block.length - filled < Lengths.MAX_BYTES) {
      drain();
    }
    filled = Lengths.write(block, Lengths.write(block, filled, keyLength), valueLength);
    put(key.getData(), key.getPosition(), keyLength);
    put(value.getData(), value.getPosition(), valueLength);
  }

  long records() {
    return records;
  }

  IndexRecord finish() throws IOException {
    if (filled > 0) {
      drain();
    }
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
