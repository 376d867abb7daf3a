package dev.reprise.mapreduce.sort;

import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.util.Progress;
import org.apache.hadoop.util.Progressable;

/** One array, with records from its start and their {@link Entries} from its end. */
final class SortBuffer {
  /** A map with little output never allocates more. */
  private static final int FIRST_BYTES = 4 << 20;

  private final int capacity;
  private final KeyOrder order;
  private byte[] bytes;
  private int recordsEnd;
  private int entriesStart;

  SortBuffer(int capacity, KeyOrder order) {
    this.capacity = capacity;
    this.order = order;
    bytes = SortMemory.take(Math.min(FIRST_BYTES, capacity), capacity);
    clear();
  }

  void clear() {
    recordsEnd = 0;
    entriesStart = bytes.length;
  }

  /** Hands the memory on. */
  void release() {
    if (bytes.length > 0) {
      SortMemory.give(bytes);
    }
    bytes = new byte[0];
    clear();
  }

  boolean isEmpty() {
    return recordsEnd == 0;
  }

  int count() {
    return (bytes.length - entriesStart) / Entries.BYTES;
  }

  int recordBytes() {
    return recordsEnd;
  }

  /** Says whether there was room. If not, the encoder has the record. */
  <K, V> boolean add(RecordEncoder<K, V> encoder, K key, V value, int partition)
      throws IOException {
    boolean fits = encoder.encode(key, value, bytes, recordsEnd, entriesStart - Entries.BYTES);
    if (fits) {
      enter(encoder, partition);
    }
    return fits;
  }

  /** Adds the record that the encoder had no room for, if the whole capacity has. */
  boolean addOverflow(RecordEncoder<?, ?> encoder, int partition) throws IOException {
    int entryBytes = bytes.length - entriesStart;
    if (encoder.recordLength() > capacity - recordsEnd - entryBytes - Entries.BYTES) {
      return false;
    }
    if (bytes.length < capacity) {
      byte[] full = SortMemory.take(capacity, capacity);
      System.arraycopy(bytes, 0, full, 0, recordsEnd);
      System.arraycopy(bytes, entriesStart, full, capacity - entryBytes, entryBytes);
      bytes = full;
      entriesStart = capacity - entryBytes;
    }
    try (InputStream record = encoder.takeOverflow()) {
      // In pieces, because the JDK copies each read through native memory of its size.
      for (int at = recordsEnd, left = encoder.recordLength(); left > 0; ) {
        int piece = Math.min(left, SegmentWriter.BLOCK_BYTES);
        IOUtils.readFully(record, bytes, at, piece);
        at += piece;
        left -= piece;
      }
    }
    enter(encoder, partition);
    return true;
  }

  private void enter(RecordEncoder<?, ?> encoder, int partition) {
    int end = recordsEnd + encoder.recordLength();
    long prefix = order.prefix(bytes, end - encoder.pairLength(), encoder.keyLength(), 0);
    entriesStart -= Entries.BYTES;
    Entries.write(bytes, entriesStart, prefix, partition, recordsEnd);
    recordsEnd = end;
  }

  Sorted sort(Progressable progress) {
    Entries entries = new Entries(bytes, entriesStart, order);
    StockOrder.sort(entries, order, progress);
    return new Sorted(bytes, entries);
  }

  /** The records of one partition after another. */
  static final class Sorted implements RawKeyValueIterator {
    private final byte[] bytes;
    private final Entries entries;
    private final DataInputBuffer key = new DataInputBuffer();
    private final DataInputBuffer value = new DataInputBuffer();
    private int next;
    private int end;
    private int keyStart;
    private int keyLength;
    private int valueLength;

    private Sorted(byte[] bytes, Entries entries) {
      this.bytes = bytes;
      this.entries = entries;
    }

    /** Goes on to a later partition, and says whether it has records. */
    boolean select(int partition) {
      next = end;
      for (int limit = entries.count(); end < limit; ) {
        int middle = (end + limit) >>> 1;
        if (entries.partition(middle) <= partition) {
          end = middle + 1;
        } else {
          limit = middle;
        }
      }
      return next < end;
    }

    /** Writes what is left of the partition. */
    void copyTo(SegmentWriter writer) throws IOException {
      for (; next < end; next++) {
        int record = entries.offset(next);
        writer.appendRecord(bytes, record, entries.end(record) - record);
      }
    }

    @Override
    public boolean next() {
      if (next == end) {
        return false;
      }
      if (!entries.isRepeat(next)) {
        int record = entries.offset(next);
        keyStart = entries.keyStart(record);
        keyLength = entries.keyLength(record);
        valueLength = entries.valueLength(record);
      }
      next++;
      key.reset(bytes, keyStart, keyLength);
      value.reset(bytes, keyStart + keyLength, valueLength);
      return true;
    }

    @Override
    public DataInputBuffer getKey() {
      return key;
    }

    @Override
    public DataInputBuffer getValue() {
      return value;
    }

    @Override
    public Progress getProgress() {
      return new Progress();
    }

    @Override
    public void close() {}
  }
}
