package dev.reprise.mapreduce.shuffle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.engine.standalone.NodeKind;
import dev.reprise.mapreduce.Names;
import dev.reprise.proto.Input;
import dev.reprise.proto.MapReduceResult;
import java.io.IOException;
import java.net.BindException;
import java.net.HttpURLConnection;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import javax.crypto.SecretKey;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.security.SecureShuffleUtils;
import org.apache.hadoop.mapreduce.security.token.JobTokenSecretManager;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ShuffleServerTest {
  private static final String HOST = "127.0.0.1";
  private static final byte[] SECRET = "the nodes' secret".getBytes(UTF_8);
  private static final SecretKey KEY = JobTokenSecretManager.createSecretKey(SECRET);
  private static final String FIRST = "attempt_1_0001_m_000000_0";
  private static final String SECOND = "attempt_1_0001_m_000001_2";
  private static final String CUT = "attempt_1_0001_m_000002_0";

  private final byte[] large = new byte[8 << 20];
  private Path folder;
  private ShuffleServer server;

  @BeforeAll
  void serve(@TempDir Path scratch) throws IOException {
    folder = scratch;
    new Random(1).nextBytes(large);
    writeOutput(FIRST, large);
    writeOutput(SECOND, "small".getBytes(UTF_8));
    Files.write(writeOutput(CUT, large), new byte[10]);
    server = new ShuffleServer(new NodeKind.Store(folder, HOST, 0, null, SECRET));
  }

  @AfterAll
  void stop() {
    server.close();
  }

  /** Three bytes for reducer 0, then the part for reducer 1. */
  private Path writeOutput(String map, byte[] part) throws IOException {
    Path output = Files.createDirectories(folder.resolve("output").resolve(map));
    ByteBuffer index = ByteBuffer.allocate(7 * Long.BYTES);
    index.asLongBuffer().put(new long[] {0, 3, 3, 3, 2L * part.length, part.length});
    Files.write(output.resolve("file.out.index"), index.array());
    return Files.write(
        output.resolve("file.out"), ByteBuffer.allocate(3 + part.length).put(3, part).array());
  }

  private Input input(String map) {
    return Input.newBuilder()
        .setProducer(Names.fromHadoop(TaskAttemptID.forName(map)))
        .setResult(
            MapReduceResult.newBuilder().setShufflePort(server.port()).build().toByteString())
        .build();
  }

  private Segments fetch(SecretKey key, Input... inputs) throws IOException {
    return new ServedSegments(
        new FetchQueue.Round(HOST + ":" + server.port(), List.of(inputs)),
        TaskAttemptID.forName("attempt_1_0001_r_000001_0"),
        key,
        new Configuration(false));
  }

  private int statusOf(String query, boolean signs) throws IOException {
    URL url = new URL("http", HOST, server.port(), "/mapOutput?" + query);
    HttpURLConnection call = (HttpURLConnection) url.openConnection();
    if (signs) {
      call.setRequestProperty(
          SecureShuffleUtils.HTTP_HEADER_URL_HASH,
          SecureShuffleUtils.hashFromString(SecureShuffleUtils.buildMsgFrom(url), KEY));
    }
    try {
      return call.getResponseCode();
    } finally {
      call.disconnect();
    }
  }

  @Test
  void aReducerGetsItsPartOfEachMapInOrderAndAgain() throws IOException {
    for (int round = 0; round < 2; round++) {
      try (Segments segments = fetch(KEY, input(FIRST), input(SECOND))) {
        Segments.Segment first = segments.next(input(FIRST));
        assertThat(first.rawLength()).isEqualTo(2L * large.length);
        assertThat(ByteBuffer.wrap(first.bytes().readNBytes((int) first.storedLength())))
            .isEqualTo(ByteBuffer.wrap(large));
        assertThat(segments.next(input(SECOND)).bytes().readAllBytes())
            .asString(UTF_8)
            .isEqualTo("small");
      }
    }
  }

  @Test
  void nothingIsServedWithoutTheSecret() throws IOException {
    SecretKey other = JobTokenSecretManager.createSecretKey("another".getBytes(UTF_8));
    assertThatThrownBy(() -> fetch(other, input(FIRST))).hasMessageContaining("answered 401");
    assertThat(statusOf("reduce=0&map=" + FIRST, false)).isEqualTo(401);
  }

  @Test
  void whatIsMissingOrDamagedIsRefusedBeforeAnyByte() throws IOException {
    assertThat(statusOf("reduce=0&map=" + FIRST + ",attempt_1_0001_m_000009_0", true))
        .isEqualTo(404);
    assertThat(statusOf("reduce=2&map=" + FIRST, true)).isEqualTo(404);
    assertThat(statusOf("reduce=1&map=" + CUT, true)).isEqualTo(500);
  }

  @Test
  void onlyAnAttemptsIdNamesAFile() throws IOException {
    for (String query :
        List.of(
            "reduce=0",
            "reduce=-1&map=" + FIRST,
            "reduce=x&map=" + FIRST,
            "reduce=0&map=../output/" + FIRST,
            "reduce=0&map=attempt_1%2F..%2F_0001_m_000000_0")) {
      assertThat(statusOf(query, true)).as(query).isEqualTo(400);
    }
  }

  @Test
  void aTakenPortIsNamed() {
    assertThatThrownBy(
            () -> new ShuffleServer(new NodeKind.Store(folder, HOST, server.port(), null, SECRET)))
        .isInstanceOf(BindException.class)
        .hasMessageContaining("port " + server.port());
  }
}
