package dev.reprise.mapreduce.sort;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.LongConsumer;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.mapred.IFile;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.util.Progress;

/**
 * Reads the records of one partition of map output, a block at a time. A value that is not in the
 * block is read only when it is asked for, so a merge holds one large value and not one for each of
 * its inputs.
 */
public final class SegmentReader implements RawKeyValueIterator {
  public static final int BLOCK_BYTES = 64 << 10;

  private static final int TAKEN = -1;

  private final InputStream in;
  private final byte[] block;
  private final LongConsumer onEnd;
  private final DataInputBuffer key = new DataInputBuffer();
  private final DataInputBuffer value = new DataInputBuffer();
  private int position;
  private int filled;
  private int valueLength = TAKEN;
  private long records;

  /**
   * @param in the records, decompressed, from a stream that checks their checksum
   * @param onEnd hears how many there were
   */
  public SegmentReader(InputStream in, long rawLength, LongConsumer onEnd) {
    this.in = in;
    this.block = new byte[(int) Math.min(BLOCK_BYTES, rawLength + Lengths.MAX_BYTES)];
    this.onEnd = onEnd;
  }

  @Override
  public boolean next() throws IOException {
    getValue();
    if (filled - position < Lengths.MAX_BYTES) {
      refill();
    }
    int keyLength = readLength();
    valueLength = readLength();
    if (keyLength < 0 || valueLength < 0) {
      if (keyLength != IFile.EOF_MARKER || valueLength != IFile.EOF_MARKER) {
        throw new IOException("a record of map output has a negative length");
      }
      // Reading to the end is what checks the checksum.
      if (position < filled || in.read() >= 0) {
        throw new IOException("map output goes on after its last record");
      }
      onEnd.accept(records);
      return false;
    }
    take(keyLength, key);
    records++;
    return true;
  }

  private int readLength() throws EOFException {
    int length = Lengths.read(block, position);
    position += Lengths.size(length);
    if (position > filled) {
      throw new EOFException("map output ends before its last record");
    }
    return length;
  }

  /** Also lets go of a large value, which has an array of its own. */
  private void refill() throws IOException {
    value.reset(block, 0);
    int kept = filled - position;
    System.arraycopy(block, position, block, 0, kept);
    position = 0;
    filled = kept + in.readNBytes(block, kept, block.length - kept);
  }

  private void take(int length, DataInputBuffer into) throws IOException {
    if (length <= filled - position) {
      into.reset(block, position, length);
      position += length;
    } else {
      into.reset(readAcrossBlocks(length), length);
    }
  }

  private byte[] readAcrossBlocks(int length) throws IOException {
    byte[] bytes = new byte[length];
    int done = filled - position;
    System.arraycopy(block, position, bytes, 0, done);
    position = filled;
    while (done < length) {
      // In pieces, because the JDK copies each read through native memory of its size.
      int read = in.read(bytes, done, Math.min(BLOCK_BYTES, length - done));
      if (read < 0) {
        throw new EOFException("map output ends inside a record");
      }
      done += read;
    }
    return bytes;
  }

  @Override
  public DataInputBuffer getKey() {
    return key;
  }

  @Override
  public DataInputBuffer getValue() throws IOException {
    if (valueLength != TAKEN) {
      take(valueLength, value);
      valueLength = TAKEN;
    }
    return value;
  }

  @Override
  public Progress getProgress() {
    return new Progress();
  }

  /** Whoever opened the stream closes it. */
  @Override
  public void close() {}
}
