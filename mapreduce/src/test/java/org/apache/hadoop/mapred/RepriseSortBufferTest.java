package org.apache.hadoop.mapred;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.Progress;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Random map output through Hadoop's collector and through Reprise's must give the same bytes. */
class RepriseSortBufferTest {
  private static final List<Class<? extends Writable>> KEYS =
      List.of(Text.class, BytesWritable.class, IntWritable.class, LongWritable.class);

  @TempDir Path folder;

  /** Its result depends on the order of the values. */
  public static final class Digest extends MapReduceBase
      implements Reducer<Writable, Text, Writable, Text> {
    @Override
    public void reduce(
        Writable key, Iterator<Text> values, OutputCollector<Writable, Text> out, Reporter reporter)
        throws IOException {
      int digest = 0;
      while (values.hasNext()) {
        digest = digest * 31 + values.next().hashCode();
      }
      out.collect(key, new Text(Integer.toString(digest)));
    }
  }

  public static final class Backwards extends Text.Comparator {
    @Override
    public int compare(
        byte[] left, int leftAt, int leftLength, byte[] right, int rightAt, int rightLength) {
      return super.compare(right, rightAt, rightLength, left, leftAt, leftLength);
    }
  }

  @Test
  void theOutputIsHadoopsToTheByte() throws Exception {
    for (int seed = 0; seed < 16; seed++) {
      assertThat(collect(new RepriseSortBuffer<>(), seed, "ours"))
          .as("seed " + seed)
          .isEqualTo(collect(new MapTask.MapOutputBuffer<>(), seed, "stock"));
    }
  }

  private byte[] collect(MapTask.MapOutputBuffer<Writable, Text> collector, int seed, String side)
      throws Exception {
    Random random = new Random(seed * 7_919L);
    Class<? extends Writable> keys = KEYS.get(seed % KEYS.size());
    JobConf conf = new JobConf();
    conf.set(MRConfig.LOCAL_DIR, folder.resolve(side + seed).toString());
    conf.setMapOutputKeyClass(keys);
    conf.setMapOutputValueClass(Text.class);
    int partitions = 1 + random.nextInt(4);
    conf.setNumReduceTasks(partitions);
    conf.setInt(MRJobConfig.IO_SORT_MB, 2);

    conf.setCompressMapOutput(random.nextInt(4) == 0);
    if (random.nextBoolean()) {
      conf.setCombinerClass(Digest.class);
    }
    if (seed == 12) {
      conf.setOutputKeyComparatorClass(Backwards.class);
    }
    MapTask task =
        new MapTask("job.xml", TaskAttemptID.forName("attempt_1_0001_m_000000_0"), 0, null, 1);
    task.setConf(conf);
    Field phase = MapTask.class.getDeclaredField("sortPhase");
    phase.setAccessible(true);
    phase.set(task, new Progress());
    collector.init(
        new MapOutputCollector.Context(task, conf, task.new TaskReporter(new Progress(), null)));
    boolean spills = seed >= 11;

    for (int count = spills ? 200_000 : random.nextInt(20_000); count > 0; count--) {
      String value = spills && count == 40_000 ? "x".repeat(3 << 20) : Integer.toString(count);
      collector.collect(key(keys, random), new Text(value), random.nextInt(partitions));
      awaitSpill(collector);
    }
    collector.flush();
    return Files.readAllBytes(Path.of(task.getMapOutputFile().getOutputFile().toUri().getPath()));
  }

  /** Otherwise where a spill ends would depend on how fast the one before was. */
  private static void awaitSpill(MapTask.MapOutputBuffer<?, ?> buffer) throws InterruptedException {
    buffer.spillLock.lock();
    try {
      while (buffer.spillInProgress) {
        buffer.spillDone.await();
      }
    } finally {
      buffer.spillLock.unlock();
    }
  }

  /**
   * Few distinct bytes, and lengths around those of the prefix, so that many keys are nearly equal.
   */
  private static Writable key(Class<? extends Writable> type, Random random) {
    if (type == IntWritable.class) {
      return new IntWritable(random.nextInt() >> random.nextInt(32));
    }
    if (type == LongWritable.class) {
      return new LongWritable(random.nextLong() >> random.nextInt(64));
    }
    byte[] bytes = new byte[random.nextInt(50) == 0 ? 200 : random.nextInt(20)];
    for (int change = random.nextInt(3); change > 0 && bytes.length > 0; change--) {
      bytes[random.nextInt(bytes.length)] = (byte) (random.nextInt(4) * 127 + 1);
    }
    return type == Text.class ? new Text(bytes) : new BytesWritable(bytes);
  }
}
