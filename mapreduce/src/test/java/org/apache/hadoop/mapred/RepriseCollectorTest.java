package org.apache.hadoop.mapred;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.mapreduce.task.WorkerFileSystem;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.util.HeapSort;
import org.apache.hadoop.util.Progress;
import org.apache.hadoop.util.ReflectionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Random map output through Hadoop's collector and through Reprise's. */
class RepriseCollectorTest {
  private static final List<Class<? extends Writable>> KEYS =
      List.of(Text.class, BytesWritable.class, IntWritable.class, LongWritable.class);

  @TempDir Path folder;
  private int tasks;

  /** Its result depends on the order of the values, and on how often it runs. */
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

  public static final class Sum
      extends org.apache.hadoop.mapreduce.Reducer<Writable, Text, Writable, Text> {
    @Override
    protected void reduce(Writable key, Iterable<Text> values, Context context)
        throws IOException, InterruptedException {
      long sum = 0;
      for (Text value : values) {
        sum += Long.parseLong(value.toString());
      }
      context.write(key, new Text(Long.toString(sum)));
    }
  }

  /** Uses its thread's scratch, under a lock, as the test's mapper does. */
  public static final class Scribbler extends MapReduceBase
      implements Reducer<Text, Text, Text, Text> {
    static final ThreadLocal<Text> SCRATCH = ThreadLocal.withInitial(Text::new);

    @Override
    public void reduce(
        Text key, Iterator<Text> values, OutputCollector<Text, Text> out, Reporter reporter)
        throws IOException {
      synchronized (SCRATCH) {
        SCRATCH.get().set(key);
      }
      while (values.hasNext()) {
        out.collect(SCRATCH.get(), values.next());
      }
    }
  }

  public static final class Backwards extends Text.Comparator {
    @Override
    public int compare(
        byte[] left, int leftAt, int leftLength, byte[] right, int rightAt, int rightLength) {
      return super.compare(right, rightAt, rightLength, left, leftAt, leftLength);
    }
  }

  private interface Values {
    String of(Writable key, int number);
  }

  /** Under the first, a radix sort will do. Under the last, that shows only when it is well on. */
  private static final List<Values> VALUES =
      List.of(
          (key, number) -> "v".repeat(Math.floorMod(key.hashCode(), 7) * 25),
          (key, number) -> Integer.toString(number),
          (key, number) -> number < 200 ? Integer.toString(number) : "");

  @SuppressWarnings("ArrayRecordComponent") // Only its parts are compared.
  private record Output(byte[] file, List<String> records, List<Long> counters) {}

  @Test
  void oneSpillIsHadoopsToTheByte() throws Exception {
    for (int seed = 0; seed < 24; seed++) {
      Random random = new Random(seed);
      JobConf conf = job(KEYS.get(seed % KEYS.size()), 1 + random.nextInt(4), 6);
      if (random.nextBoolean()) {
        conf.setCombinerClass(Digest.class);
      }
      if (seed == 12 || seed == 16) {
        conf.setOutputKeyComparatorClass(Backwards.class);
      }
      conf.setCompressMapOutput(random.nextInt(4) == 0);
      int count = seed < 3 ? seed : random.nextInt(6_000);
      Values values = VALUES.get(seed % VALUES.size());
      assertSameOutput(conf, seed, count, values);
    }
  }

  /** Of 6 MB, so that the buffer also grows. */
  @Test
  void twoSpillsAreHadoopsToTheByte() throws Exception {
    for (int seed = 0; seed < 2; seed++) {
      JobConf conf = job(KEYS.get(seed), 3, 6);
      if (seed == 1) {
        conf.setCombinerClass(Digest.class);
      }
      Values values = (key, number) -> number + "-".repeat(300);
      assertSameOutput(conf, seed, 22_000, values);
    }
  }

  @Test
  void manySpillsAreHadoopsToTheByte() throws Exception {
    for (int seed = 0; seed < 6; seed++) {
      JobConf conf = job(KEYS.get(seed % 2), 2, 1);
      conf.setInt(MRJobConfig.IO_SORT_FACTOR, seed == 2 || seed == 5 ? 3 : 10);
      conf.setCompressMapOutput(seed == 3);
      if (seed % 3 == 1) {
        conf.setCombinerClass(Digest.class);
      } else if (seed == 5) {
        conf.setClass(MRJobConfig.COMBINE_CLASS_ATTR, Sum.class, Object.class);
      }
      assertSameOutput(conf, seed, 20_000, (key, number) -> "0".repeat(number % 350) + number);
    }
  }

  /**
   * It cuts its blocks by the sizes of the writes, and a merge in passes goes by the spills' sizes.
   */
  @Test
  void snappysOutputIsHadoopsToTheByte() throws Exception {
    for (boolean combines : new boolean[] {false, true}) {
      JobConf conf = job(Text.class, 2, 1);
      conf.setInt(MRJobConfig.IO_SORT_FACTOR, 3);
      conf.setMapOutputCompressorClass(SnappyCodec.class);
      if (combines) {
        conf.setCombinerClass(Digest.class);
      }
      assertSameOutput(conf, 1, 20_000, (key, number) -> "0".repeat(number % 350) + number);
    }
  }

  @Test
  @Timeout(60)
  void aCombinerSharesNeitherTheMappersThreadLocalsNorItsLocks() throws Exception {
    JobConf conf = job(Text.class, 1, 1);
    conf.setCombinerClass(Scribbler.class);
    RepriseCollector<Writable, Text> collector = new RepriseCollector<>();
    MapTask task = start(collector, conf);
    Text value = new Text("v".repeat(100));
    for (int key = 200; key > 0; key--) {
      synchronized (Scribbler.SCRATCH) {
        Scribbler.SCRATCH.get().set("k" + key);
        for (int copy = 0; copy < 100; copy++) {
          collector.collect(Scribbler.SCRATCH.get(), value, 0);
        }
      }
      // As Hadoop's does, the collector waits for a spill when the next is due.
      awaitThreadsNamed("spill");
    }
    collector.flush();

    assertThat(
            read(task.getMapOutputFile(), conf).stream()
                .collect(Collectors.groupingBy(record -> record, Collectors.counting()))
                .values())
        .hasSize(200)
        .containsOnly(100L);
  }

  private static void awaitThreadsNamed(String name) throws InterruptedException {
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().equals(name)) {
        thread.join();
      }
    }
  }

  /** It is larger than the first buffer, and waits on disk while that grows or spills. */
  @Test
  void aLargeRecordThatFitsTheBufferIsHadoopsToTheByte() throws Exception {
    assertSameOutput(
        job(Text.class, 2, 16),
        1,
        50,
        (key, number) -> number == 20 ? "ab".repeat(2_600_001) : "" + number);
  }

  /** Records so small that a byte more or less in a spill would soon move its end. */
  @Test
  void spillsEndWithTheSameRecords() throws Exception {
    JobConf conf = job(BytesWritable.class, 1, 1);
    conf.setCombinerClass(Digest.class);
    assertSameOutput(conf, 1, 180_000, (key, number) -> "");
  }

  @Test
  void aRecordMayBeLargerThanTheBuffer() throws Exception {
    for (int count : new int[] {1, 2, 400}) {
      JobConf conf = job(Text.class, 2, 1);
      Values values =
          (key, number) -> "x".repeat(number % 150 == 0 ? 1_200_000 >> (number / 150) : 9);
      assertThat(run(new RepriseCollector<>(), conf, 1, count, values).records())
          .containsExactlyInAnyOrderElementsOf(
              run(new MapTask.MapOutputBuffer<>(), conf, 1, count, values).records());
    }
  }

  @Test
  void aFailedSpillFailsTheMapThoughTheMapperGoesOn() throws Exception {
    JobConf conf = job(Text.class, 1, 1);
    conf.setClass(MRJobConfig.COMBINE_CLASS_ATTR, Sum.class, Object.class);
    RepriseCollector<Writable, Text> collector = new RepriseCollector<>();
    start(collector, conf);
    Text large = new Text("x".repeat(900_000));
    collector.collect(new Text(), large, 0);
    assertThatThrownBy(() -> collector.collect(new Text(), large, 0))
        .hasMessage("Spill failed")
        .hasCauseInstanceOf(NumberFormatException.class);
    assertThatThrownBy(collector::flush).hasMessage("Spill failed");
  }

  @Test
  void aWrongPairIsRefusedInHadoopsWords() throws Exception {
    RepriseCollector<Writable, Text> collector = new RepriseCollector<>();
    start(collector, job(Text.class, 2, 1));
    assertThatThrownBy(() -> collector.collect(new IntWritable(), new Text(), 0))
        .hasMessageStartingWith(
            "Type mismatch in key from map: expected org.apache.hadoop.io.Text");
    assertThatThrownBy(() -> collector.collect(new Text("k"), new Text(), 2))
        .hasMessage("Illegal partition for k (2)");
  }

  @Test
  void otherSettingsAreLeftToHadoopsCollector() {
    List<Consumer<JobConf>> settings =
        List.of(
            conf -> conf.set(MRJobConfig.MAP_SORT_CLASS, HeapSort.class.getName()),
            conf -> conf.setInt("mapreduce.task.spill.files.count.limit", 5),
            conf -> conf.setInt(MRJobConfig.IO_SORT_MB, 4_096));
    for (Consumer<JobConf> setting : settings) {
      JobConf conf = job(Text.class, 1, 1);
      setting.accept(conf);
      assertThatThrownBy(() -> start(new RepriseCollector<>(), conf))
          .isInstanceOf(IOException.class);
    }
  }

  private void assertSameOutput(JobConf conf, int seed, int count, Values values) throws Exception {
    Output ours = run(new RepriseCollector<>(), conf, seed, count, values);
    Output stock = run(new MapTask.MapOutputBuffer<>(), conf, seed, count, values);
    assertThat(ours.counters()).as("seed " + seed).isEqualTo(stock.counters());
    assertThat(ours.records()).as("seed " + seed).isEqualTo(stock.records());
    assertThat(Arrays.mismatch(ours.file(), stock.file())).as("seed " + seed).isEqualTo(-1);
  }

  private static JobConf job(Class<? extends Writable> keys, int partitions, int megabytes) {
    JobConf conf = new JobConf(false);
    conf.setClass("fs.file.impl", WorkerFileSystem.class, FileSystem.class);
    conf.setBoolean("fs.file.impl.disable.cache", true);
    conf.setMapOutputKeyClass(keys);
    conf.setMapOutputValueClass(Text.class);
    conf.setNumReduceTasks(partitions);
    conf.setInt(MRJobConfig.IO_SORT_MB, megabytes);
    return conf;
  }

  private MapTask start(MapOutputCollector<Writable, Text> collector, JobConf conf)
      throws Exception {
    conf.set(MRConfig.LOCAL_DIR, folder.resolve("task" + tasks++).toString());
    conf.set(MRJobConfig.TASK_ATTEMPT_ID, "attempt_1_0001_m_000000_0");
    MapTask task =
        new MapTask(
            "job.xml", TaskAttemptID.forName(conf.get(MRJobConfig.TASK_ATTEMPT_ID)), 0, null, 1);
    task.setConf(conf);
    Field phase = MapTask.class.getDeclaredField("sortPhase");
    phase.setAccessible(true);
    phase.set(task, new Progress());
    collector.init(
        new MapOutputCollector.Context(task, conf, task.new TaskReporter(new Progress(), null)));
    return task;
  }

  private Output run(
      MapOutputCollector<Writable, Text> collector,
      JobConf conf,
      int seed,
      int count,
      Values values)
      throws Exception {
    MapTask task = start(collector, conf);
    Random random = new Random(seed * 7_919L);
    for (int number = 0; number < count; number++) {
      Writable key = key(conf.getMapOutputKeyClass(), random);
      collector.collect(
          key, new Text(values.of(key, number)), random.nextInt(conf.getNumReduceTasks()));
      if (collector instanceof MapTask.MapOutputBuffer<?, ?> stock) {
        awaitSpill(stock);
      }
    }
    collector.flush();
    MapOutputFile files = task.getMapOutputFile();
    return new Output(
        Files.readAllBytes(Path.of(files.getOutputFile().toUri().getPath())),
        read(files, conf),
        Arrays.stream(TaskCounter.values())
            .map(counter -> task.getCounters().getCounter(counter))
            .toList());
  }

  /** Otherwise a spill that lasts until the next is due would move the end of that one. */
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

  /** With Hadoop's reader, which checks the index and each checksum. */
  private static List<String> read(MapOutputFile files, JobConf conf) throws IOException {
    SpillRecord index = new SpillRecord(files.getOutputIndexFile(), conf);
    List<String> records = new ArrayList<>();
    for (int partition = 0; partition < index.size(); partition++) {
      IndexRecord place = index.getIndex(partition);
      FSDataInputStream in = FileSystem.getLocal(conf).getRaw().open(files.getOutputFile());
      in.seek(place.startOffset);
      CompressionCodec codec =
          conf.getCompressMapOutput()
              ? ReflectionUtils.newInstance(
                  conf.getMapOutputCompressorClass(DefaultCodec.class), conf)
              : null;
      IFile.Reader<?, ?> reader = new IFile.Reader<>(conf, in, place.partLength, codec, null);
      DataInputBuffer key = new DataInputBuffer();
      DataInputBuffer value = new DataInputBuffer();
      while (reader.nextRawKey(key)) {
        reader.nextRawValue(value);
        records.add(partition + " " + summary(key) + " " + summary(value));
      }
      assertThat(reader.bytesRead).isEqualTo(place.rawLength);
      reader.close();
    }
    return records;
  }

  private static String summary(DataInputBuffer bytes) {
    return bytes.getLength()
        + ":"
        + Arrays.hashCode(Arrays.copyOf(bytes.getData(), bytes.getLength()));
  }

  /** Few distinct bytes, and lengths around those of prefixes, so that many are nearly equal. */
  private static Writable key(Class<?> type, Random random) {
    if (type == IntWritable.class) {
      return new IntWritable(random.nextInt() >> random.nextInt(32));
    }
    if (type == LongWritable.class) {
      return new LongWritable(random.nextLong() >> random.nextInt(64));
    }
    byte[] bytes = new byte[random.nextInt(20) == 0 ? 200 : random.nextInt(20)];
    for (int change = random.nextInt(3); change > 0 && bytes.length > 0; change--) {
      bytes[random.nextInt(bytes.length)] = (byte) (random.nextInt(4) * 127 + 1);
    }
    return type == Text.class ? new Text(bytes) : new BytesWritable(bytes);
  }
}
