package dev.reprise.mapreduce.sort;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.util.PriorityQueue;
import org.apache.hadoop.util.Progress;
import org.jspecify.annotations.Nullable;

/**
 * Merges sorted inputs, comparing the prefixes of their keys. The heap is Hadoop's, so that equal
 * keys come in the order of Hadoop's merge of the same inputs.
 */
public final class Merge implements RawKeyValueIterator {
  private final KeyOrder order;
  private final Heap heap;
  private final Progress progress;
  private @Nullable Head current;
  private DataInputBuffer key = new DataInputBuffer();
  private DataInputBuffer value = key;
  private long bytesMerged;

  /** The inputs' size, in bytes before compression, is only for progress. */
  public Merge(List<? extends RawKeyValueIterator> inputs, KeyOrder order, long size)
      throws IOException {
    this.order = order;
    heap = new Heap(inputs.size());
    for (RawKeyValueIterator input : inputs) {
      Head head = new Head(input);
      if (head.advance()) {
        heap.put(head);
      }
    }
    float share = 1f / Math.max(1, size);
    progress =
        new Progress() {
          /** A reducer asks after every record. */
          @Override
          @SuppressWarnings("UnsynchronizedOverridesSynchronized")
          public float getProgress() {
            return heap.size() == 0 ? 1 : Math.min(1, share * (float) bytesMerged);
          }
        };
  }

  @Override
  public boolean next() throws IOException {
    if (current != null) {
      if (current.advance()) {
        heap.adjustTop();
      } else {
        heap.pop();
      }
    }
    Head first = heap.top();
    current = first;
    if (first == null) {
      return false;
    }
    key = first.input.getKey();
    value = first.input.getValue();
    bytesMerged += Lengths.MIN_BYTES + length(key) + length(value);
    return true;
  }

  private static int length(DataInputBuffer bytes) {
    return bytes.getLength() - bytes.getPosition();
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
    return progress;
  }

  /** Whoever opened the inputs closes them. */
  @Override
  public void close() {}

  private final class Head {
    final RawKeyValueIterator input;
    DataInputBuffer nextKey = key;
    long prefix;

    Head(RawKeyValueIterator input) {
      this.input = input;
    }

    boolean advance() throws IOException {
      if (!input.next()) {
        return false;
      }
      nextKey = input.getKey();
      prefix = order.prefix(nextKey.getData(), nextKey.getPosition(), length(nextKey), 0);
      return true;
    }
  }

  private final class Heap extends PriorityQueue<Head> {
    Heap(int capacity) {
      initialize(capacity);
    }

    @Override
    protected boolean lessThan(Object first, Object second) {
      Head a = (Head) first;
      Head b = (Head) second;
      if (a.prefix != b.prefix) {
        return a.prefix < b.prefix;
      }
      return !KeyOrder.isWhole(a.prefix) && compare(a.nextKey, b.nextKey) < 0;
    }

    private int compare(DataInputBuffer a, DataInputBuffer b) {
      return order.compare(
          a.getData(), a.getPosition(), length(a), b.getData(), b.getPosition(), length(b));
    }
  }
}
