package dev.reprise.mapreduce.shuffle;

import java.io.IOException;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.util.Progress;

/**
 * Gives each key and value at the start of an array, as Hadoop's merge from disk does. A grouping
 * comparator may have come to rely on that, and the old API finds a value's end only then.
 */
final class AtOffsetZero implements RawKeyValueIterator {
  private final RawKeyValueIterator pairs;
  private final Slot key = new Slot();
  private final Slot value = new Slot();

  AtOffsetZero(RawKeyValueIterator pairs) {
    this.pairs = pairs;
  }

  private static final class Slot {
    final DataInputBuffer view = new DataInputBuffer();
    byte[] own = {};

    void fill(DataInputBuffer from) {
      int length = from.getLength() - from.getPosition();
      if (from.getPosition() == 0) {
        view.reset(from.getData(), length);
        return;
      }
      own = own.length < length ? new byte[length] : own;
      System.arraycopy(from.getData(), from.getPosition(), own, 0, length);
      view.reset(own, length);
    }
  }

  @Override
  public boolean next() throws IOException {
    if (!pairs.next()) {
      return false;
    }
    key.fill(pairs.getKey());
    value.fill(pairs.getValue());
    return true;
  }

  @Override
  public DataInputBuffer getKey() {
    return key.view;
  }

  @Override
  public DataInputBuffer getValue() {
    return value.view;
  }

  @Override
  public Progress getProgress() {
    return pairs.getProgress();
  }

  @Override
  public void close() throws IOException {
    pairs.close();
  }
}
