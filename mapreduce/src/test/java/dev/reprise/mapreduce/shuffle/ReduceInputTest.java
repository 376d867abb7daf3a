package dev.reprise.mapreduce.shuffle;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.mapreduce.sort.LongestKey;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalDirAllocator;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.IFile;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MROutputFiles;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.util.Progress;
import org.apache.hadoop.util.ReflectionUtils;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Segments from Hadoop's writer, on this node and fetched, held and through Hadoop's merge. */
class ReduceInputTest {
  private record Pair(String key, int map, int number, int padding) {
    String value() {
      return map + " " + number + " " + "x".repeat(padding);
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Only its parts are compared.
  private record Stored(byte[] bytes, long rawLength) {}

  @TempDir Path folder;
  private final JobConf conf = new JobConf();
  private Counters counters = new Counters();
  private @Nullable CompressionCodec codec;

  @BeforeEach
  void describeJob() {
    conf.set(MRConfig.LOCAL_DIR, folder.resolve("local").toString());
    conf.setMapOutputKeyClass(Text.class);
    conf.setMapOutputValueClass(Text.class);
  }

  @Test
  void everyRecordComesOnceByKeyAndInItsMapsOrder() throws Exception {
    for (int seed = 0; seed < 8; seed++) {
      Random random = new Random(seed);
      // The smaller heap holds only some of the segments.
      conf.setLong(MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES, seed % 2 == 0 ? 1 << 30 : 6 << 20);
      conf.setUseNewReducer(seed % 4 < 2);
      codec = seed == 7 ? ReflectionUtils.newInstance(DefaultCodec.class, conf) : null;
      counters = new Counters();
      List<Pair> expected = new ArrayList<>();
      try (ReduceInput<Text, Text> input = newInput()) {
        for (int map = 0; map < 12; map++) {
          List<Pair> pairs = pairs(map, random.nextInt(3) * random.nextInt(1_500), random);
          Segments.Segment segment = segment(store(pairs), random.nextBoolean());
          ReduceInput.Copy copy = input.read(mapId(map), segment, 0);
          if (map == 5) {
            copy.discard().run();
          } else {
            copy.commit().run();
            expected.addAll(pairs);
          }
          Files.deleteIfExists(folder.resolve("file.out"));
        }
        List<Pair> merged = drain(input.merge());
        assertThat(merged).isSortedAccordingTo(Comparator.comparing(Pair::key));
        merged.sort(Comparator.comparing(Pair::map));
        assertThat(merged).as("seed " + seed).isEqualTo(expected);
      }
      assertThat(counters.getCounter(TaskCounter.MERGED_MAP_OUTPUTS)).isEqualTo(11);
      assertThat(counters.getCounter(TaskCounter.SPILLED_RECORDS)).isEqualTo(expected.size());
    }
    try (Stream<Path> files = Files.walk(folder)) {
      assertThat(files.filter(Files::isRegularFile)).isEmpty();
    }
  }

  @Test
  void theLongestKeyIsFoundWhereverTheBlocksEnd() throws IOException {
    List<Pair> pairs =
        List.of(
            new Pair("a", 0, 0, 90_000),
            new Pair("b".repeat(70_000), 0, 1, 0),
            new Pair("c".repeat(200), 0, 2, 5));
    byte[] stored = store(pairs).bytes();
    for (int block : new int[] {1, 7, 4_096, stored.length}) {
      LongestKey longest = new LongestKey();
      for (int at = 0; at < stored.length; at += block) {
        byte[] piece = Arrays.copyOfRange(stored, at, Math.min(stored.length, at + block));
        longest.scan(piece, piece.length);
      }
      assertThat(longest.length()).as("with the length that a Text begins with").isEqualTo(70_004);
    }
  }

  @Test
  void damageIsFoundOnArrivalAndIsTheSegmentsFault() throws Exception {
    Random random = new Random(1);
    try (ReduceInput<Text, Text> input = newInput()) {
      for (int count : new int[] {0, 10, 5_000}) {
        for (boolean isOnThisNode : new boolean[] {true, false}) {
          Stored stored = store(pairs(0, count, random));
          stored.bytes()[random.nextInt(stored.bytes().length)] ^= 1;
          assertThatThrownBy(() -> input.read(mapId(0), segment(stored, isOnThisNode), 0))
              .isInstanceOf(IOException.class);
        }
        Stored whole = store(pairs(0, count, random));
        Segments.Segment cut =
            new Segments.Segment(
                new ByteArrayInputStream(whole.bytes(), 0, whole.bytes().length - 1),
                whole.bytes().length,
                whole.rawLength(),
                null);
        assertThatThrownBy(() -> input.read(mapId(0), cut, 0)).isInstanceOf(IOException.class);
      }
      assertThat(input.merge().next()).isFalse();
    }
  }

  @Test
  void damageAfterArrivalFailsTheMerge() throws Exception {
    try (ReduceInput<Text, Text> input = newInput()) {
      Stored stored = store(pairs(0, 5_000, new Random(1)));
      input.read(mapId(0), segment(stored, true), 0).commit().run();
      stored.bytes()[stored.bytes().length - 1] ^= 1;
      segment(stored, true);
      assertThatThrownBy(() -> drain(input.merge())).hasMessageContaining("Checksum");
    }
  }

  private static List<Pair> pairs(int map, int count, Random random) {
    List<String> keys = new ArrayList<>();
    for (int number = 0; number < count; number++) {
      // Only the longer of these sends its segment to Hadoop's merge.
      int length = random.nextInt(2_000) == 0 ? 60_000 + map % 2 * 10_000 : random.nextInt(9);
      keys.add("k".repeat(length) + random.nextInt(50));
    }
    keys.sort(null);
    List<Pair> pairs = new ArrayList<>();
    for (String key : keys) {
      int padding = random.nextInt(1_000) == 0 ? 150_000 : random.nextInt(140);
      pairs.add(new Pair(key, map, pairs.size(), padding));
    }
    return pairs;
  }

  private Stored store(List<Pair> pairs) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    IFile.Writer<Text, Text> writer =
        new IFile.Writer<>(
            conf, new FSDataOutputStream(bytes, null), Text.class, Text.class, codec, null);
    for (Pair pair : pairs) {
      writer.append(new Text(pair.key()), new Text(pair.value()));
    }
    writer.close();
    return new Stored(bytes.toByteArray(), writer.getRawLength());
  }

  private Segments.Segment segment(Stored stored, boolean isOnThisNode) throws IOException {
    int length = stored.bytes().length;
    IndexEntry place = null;
    if (isOnThisNode) {
      byte[] file = new byte[length + 20];
      System.arraycopy(stored.bytes(), 0, file, 10, length);
      place =
          new IndexEntry(
              Files.write(folder.resolve("file.out"), file), 10, stored.rawLength(), length);
    }
    return new Segments.Segment(
        new ByteArrayInputStream(stored.bytes()), length, stored.rawLength(), place);
  }

  private List<Pair> drain(RawKeyValueIterator merged) throws IOException {
    List<Pair> pairs = new ArrayList<>();
    while (merged.next()) {
      String key = text(merged.getKey());
      String[] value = text(merged.getValue()).split(" ", -1);
      pairs.add(
          new Pair(key, Integer.parseInt(value[0]), Integer.parseInt(value[1]), value[2].length()));
    }
    assertThat(merged.getProgress().getProgress()).isGreaterThan(0.99f);
    return pairs;
  }

  private String text(DataInputBuffer bytes) throws IOException {
    if (!conf.getUseNewReducer()) {
      assertThat(bytes.getPosition()).isZero();
    }
    DataInputBuffer copy = new DataInputBuffer();
    byte[] own = Arrays.copyOfRange(bytes.getData(), bytes.getPosition(), bytes.getLength());
    copy.reset(own, own.length);
    Text text = new Text();
    text.readFields(copy);
    assertThat(copy.available()).isZero();
    return new String(text.copyBytes(), ISO_8859_1);
  }

  private static TaskAttemptID mapId(int map) {
    return new TaskAttemptID("1", 1, TaskType.MAP, map, 0);
  }

  private ReduceInput<Text, Text> newInput() throws IOException {
    return new ReduceInput<>(
        new ShuffleConsumerPlugin.Context<>(
            new TaskAttemptID("1", 1, TaskType.REDUCE, 0, 0),
            conf,
            FileSystem.getLocal(conf),
            null,
            new LocalDirAllocator(MRConfig.LOCAL_DIR),
            Reporter.NULL,
            codec,
            null,
            null,
            counters.findCounter(TaskCounter.SPILLED_RECORDS),
            null,
            null,
            null,
            null,
            counters.findCounter(TaskCounter.MERGED_MAP_OUTPUTS),
            null,
            null,
            new Progress(),
            null,
            new MROutputFiles(),
            null),
        failure -> {
          throw new AssertionError(failure);
        });
  }
}
