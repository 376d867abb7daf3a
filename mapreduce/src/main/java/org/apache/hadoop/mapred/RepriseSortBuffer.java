package org.apache.hadoop.mapred;

import dev.reprise.mapreduce.sort.KeyLayout;
import dev.reprise.mapreduce.sort.PrefixSort;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Optional;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.QuickSort;
import org.jspecify.annotations.NullMarked;

/**
 * Hadoop's own sort, in memory that one map hands to the next. Allocating it anew, 100 MB by
 * default, is most of what a short map costs. If this Hadoop's fields differ, {@link #init} throws
 * and the task goes on to the next collector in its list.
 */
@NullMarked
public final class RepriseSortBuffer<K, V> extends MapTask.MapOutputBuffer<K, V> {
  private static final int INTS_PER_RECORD = 4;
  private static final int SMALLEST_MB = 1;

  private static SoftReference<byte[]> spare = new SoftReference<>(null);

  /** Frees the memory for an attempt that is not a map. */
  public static synchronized void release() {
    spare.clear();
  }

  /** The size of what waits for the next map. */
  public static synchronized int keptBytes() {
    byte[] buffer = spare.get();
    return buffer == null ? 0 : buffer.length;
  }

  private static synchronized byte[] take(int size) {
    byte[] buffer = spare.get();
    spare.clear();
    return buffer != null && buffer.length == size ? buffer : new byte[size];
  }

  private static synchronized void give(SoftReference<byte[]> buffer) {
    spare = buffer;
  }

  @Override
  public void init(MapOutputCollector.Context context) throws IOException, ClassNotFoundException {
    JobConf conf = context.getJobConf();
    String setting =
        conf.get(MRJobConfig.IO_SORT_MB, Integer.toString(MRJobConfig.DEFAULT_IO_SORT_MB));
    int megabytes = conf.getInt(MRJobConfig.IO_SORT_MB, MRJobConfig.DEFAULT_IO_SORT_MB);
    if (megabytes <= SMALLEST_MB || megabytes > Integer.MAX_VALUE >> 20) {
      super.init(context);
      return;
    }
    try {
      Field metadata = hidden(MapTask.MapOutputBuffer.class.getDeclaredField("kvmeta"));
      Field capacity = hidden(MapTask.MapOutputBuffer.class.getDeclaredField("maxRec"));
      Field spillAt = hidden(MapTask.MapOutputBuffer.class.getDeclaredField("softLimit"));
      Method setEquator =
          hidden(MapTask.MapOutputBuffer.class.getDeclaredMethod("setEquator", int.class));
      conf.setInt(MRJobConfig.IO_SORT_MB, SMALLEST_MB);
      super.init(context);

      kvbuffer = take(megabytes << 20);
      bufvoid = kvbuffer.length;
      IntBuffer records = ByteBuffer.wrap(kvbuffer).order(ByteOrder.nativeOrder()).asIntBuffer();
      metadata.set(this, records);
      capacity.setInt(this, records.capacity() / INTS_PER_RECORD);
      setEquator.invoke(this, 0);
      kvstart = kvindex;
      kvend = kvindex;
      bufferRemaining =
          (int) (kvbuffer.length * conf.getFloat(MRJobConfig.MAP_SORT_SPILL_PERCENT, 0.8f));
      spillAt.setInt(this, bufferRemaining);
      sortByPrefixes(records);
    } catch (ReflectiveOperationException e) {
      throw new IOException("this Hadoop's sort buffer cannot be reused", e);
    } finally {
      conf.set(MRJobConfig.IO_SORT_MB, setting);
    }
  }

  private void sortByPrefixes(IntBuffer metadata) throws ReflectiveOperationException {
    Field sorter = hidden(MapTask.MapOutputBuffer.class.getDeclaredField("sorter"));
    Optional<KeyLayout> layout =
        KeyLayout.of(
            (RawComparator<?>)
                hidden(MapTask.MapOutputBuffer.class.getDeclaredField("comparator")).get(this));
    if (layout.isPresent() && sorter.get(this).getClass() == QuickSort.class) {
      sorter.set(this, new PrefixSort(new Layout(metadata), layout.get()));
    }
  }

  /** Hadoop's record of each pair, in a ring. */
  private final class Layout implements PrefixSort.Records {
    private final IntBuffer metadata;
    private final int valueStart = offset("VALSTART");
    private final int keyStart = offset("KEYSTART");
    private final int partition = offset("PARTITION");

    Layout(IntBuffer metadata) throws ReflectiveOperationException {
      this.metadata = metadata;
    }

    private static int offset(String name) throws ReflectiveOperationException {
      return hidden(MapTask.MapOutputBuffer.class.getDeclaredField(name)).getInt(null);
    }

    @Override
    public byte[] bytes() {
      return kvbuffer;
    }

    @Override
    public int partition(int index) {
      return read(index, partition);
    }

    @Override
    public int keyStart(int index) {
      return read(index, keyStart);
    }

    @Override
    public int valueStart(int index) {
      return read(index, valueStart);
    }

    private int read(int index, int offset) {
      int at = index * INTS_PER_RECORD;
      return metadata.get((at < metadata.capacity() ? at : at - metadata.capacity()) + offset);
    }
  }

  /** After a flush, the spill thread has ended and nothing else refers to the buffer. */
  @Override
  public void flush() throws IOException, ClassNotFoundException, InterruptedException {
    // Held softly, because Hadoop lets go of it to make room for the merge of its spills.
    SoftReference<byte[]> buffer = new SoftReference<>(kvbuffer);
    super.flush();
    give(buffer);
  }

  private static <T extends AccessibleObject> T hidden(T member) {
    member.setAccessible(true);
    return member;
  }
}
