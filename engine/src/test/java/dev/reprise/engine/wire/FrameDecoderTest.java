package dev.reprise.engine.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptReport;
import dev.reprise.proto.FromMaster;
import dev.reprise.proto.ToMaster;
import dev.reprise.proto.WorkerReport;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.DecoderException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class FrameDecoderTest {
  private static final byte[] SECRET = "the secret".getBytes(UTF_8);
  private static final ToMaster REPORT =
      ToMaster.newBuilder()
          .setReport(
              WorkerReport.newBuilder()
                  .setWorker("worker")
                  .setStamp(7)
                  .addAttempts(
                      AttemptReport.newBuilder()
                          .setAttempt(AttemptId.newBuilder().setJob("job").setTask(3))
                          .setStatus("x".repeat(300))))
          .build();

  private static EmbeddedChannel master() {
    return master(false);
  }

  private static EmbeddedChannel master(boolean sealed) {
    return new EmbeddedChannel(
        new FrameDecoder<>(
            ToMaster.parser(), new Handshake.Accepting(SECRET, 5, sealed), () -> {}));
  }

  private static void feed(EmbeddedChannel channel, byte[] bytes) {
    channel.writeInbound(Unpooled.wrappedBuffer(bytes));
  }

  private static FromMaster challenge(EmbeddedChannel master, ToMaster opening) throws IOException {
    feed(master, Wire.frame(opening));
    return FromMaster.parseFrom(
        master.<ByteBuf>readOutbound().skipBytes(Integer.BYTES).nioBuffer());
  }

  private static EmbeddedChannel trustingMaster() throws IOException {
    EmbeddedChannel master = master();
    Handshake.Dialling worker = new Handshake.Dialling(SECRET);
    feed(master, Wire.frame(worker.answer(challenge(master, worker.opening()))));
    assertThat(worker.epoch()).isEqualTo(5);
    return master;
  }

  @Test
  void aMessageArrivesWholeHoweverItIsSplit() throws IOException {
    EmbeddedChannel master = trustingMaster();

    for (byte one : Wire.frame(REPORT)) {
      feed(master, new byte[] {one});
    }

    assertThat(master.inboundMessages()).containsExactly(REPORT);
  }

  @Test
  void aDiallerDoesNotTrustAMasterWithAnotherSecretOrAChangedEpoch() throws IOException {
    Handshake.Dialling stranger = new Handshake.Dialling("another".getBytes(UTF_8));
    Handshake.Dialling worker = new Handshake.Dialling(SECRET);
    FromMaster.Builder changed = challenge(master(), worker.opening()).toBuilder();
    changed.getChallengeBuilder().setEpoch(6);

    assertThatThrownBy(() -> stranger.answer(challenge(master(), stranger.opening())))
        .isInstanceOf(ProtocolException.class);
    assertThatThrownBy(() -> worker.answer(changed.build())).isInstanceOf(ProtocolException.class);
  }

  @Test
  void aMasterTakesNeitherItsOwnProofNorOneFromAnotherLine() throws IOException {
    Handshake.Dialling worker = new Handshake.Dialling(SECRET);
    ToMaster overheard = worker.answer(challenge(master(), worker.opening()));
    for (boolean reflected : List.of(true, false)) {
      EmbeddedChannel master = master();
      ByteString own = challenge(master, worker.opening()).getChallenge().getProof();

      assertThatThrownBy(
              () ->
                  feed(
                      master,
                      Wire.frame(
                          reflected ? ToMaster.newBuilder().setProof(own).build() : overheard)))
          .hasMessageContaining("does not know the secret");
      feed(master, Wire.frame(Wire.PING_MASTER));
      assertThat(master.inboundMessages()).isEmpty();
    }
  }

  @Test
  void aSealedLineHidesItsMessagesAndTakesNoFrameTwice() throws IOException {
    EmbeddedChannel master = master(true);
    Handshake.Dialling worker = new Handshake.Dialling(SECRET);
    feed(master, Wire.frame(worker.answer(challenge(master, worker.opening()))));
    byte[] frame = Wire.frame(worker.seal(ByteBuffer.wrap(REPORT.toByteArray())));

    feed(master, frame);

    assertThat(master.inboundMessages()).containsExactly(REPORT);
    assertThat(new String(frame, UTF_8)).doesNotContain("worker", "xxxx");
    assertThatThrownBy(() -> feed(master, frame)).hasMessageContaining("tampered with");
  }

  @Test
  void nobodyOnTheWayCanSwitchTheSealOff() throws IOException {
    Handshake.Dialling worker = new Handshake.Dialling(SECRET);
    FromMaster.Builder changed = challenge(master(true), worker.opening()).toBuilder();
    changed.getChallengeBuilder().setSealed(false);

    assertThatThrownBy(() -> worker.answer(changed.build())).isInstanceOf(ProtocolException.class);
  }

  @Test
  void anOversizedFrameIsRefusedOnItsLengthAlone() {
    assertThatThrownBy(() -> feed(master(), new byte[] {0, 0, 1, 1}))
        .hasMessageContaining("a frame of 257 bytes is over the limit of 256");
    assertThatThrownBy(() -> feed(trustingMaster(), new byte[] {-1, -1, -1, -1}))
        .hasMessageContaining("a frame of 4294967295 bytes");
  }

  /** The JVM's heap is capped. */
  @Test
  @Timeout(120)
  void anyBytesEndInMessagesOrAProtocolErrorAndAStrangersInNoMessage() throws IOException {
    int refused = 0;
    int decoded = 0;
    for (int seed = 0; seed < 20_000; seed++) {
      Random random = new Random(new SplittableRandom(seed).nextLong());
      boolean trusted = random.nextBoolean();
      EmbeddedChannel master = trusted ? trustingMaster() : master();
      try {
        for (int frames = 0; frames < 3; frames++) {
          byte[] bytes =
              Wire.frame(random.nextBoolean() ? REPORT : new Handshake.Dialling(SECRET).opening());
          for (int changes = random.nextInt(3); changes > 0; changes--) {
            bytes[random.nextInt(Math.min(40, bytes.length))] = (byte) random.nextInt();
          }
          feed(master, bytes);
        }
      } catch (DecoderException e) {
        assertThat(e.getCause())
            .as("seed %d", seed)
            .isInstanceOfAny(ProtocolException.class, InvalidProtocolBufferException.class);
        refused++;
      }
      assertThat(trusted || master.inboundMessages().isEmpty())
          .as("seed %d lets no stranger in", seed)
          .isTrue();
      decoded += master.inboundMessages().size();
      master.finishAndReleaseAll();
    }
    assertThat(refused).isGreaterThan(5_000);
    assertThat(decoded).isGreaterThan(5_000);
  }
}
