package dev.reprise.engine.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.reprise.proto.Challenge;
import dev.reprise.proto.FromMaster;
import dev.reprise.proto.ToMaster;
import java.net.ProtocolException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Each side proves that it knows the secret without sending it: the dialler sends a nonce, the
 * master its own nonce and a proof over both, the dialler its proof.
 *
 * @param <I> what this side receives
 */
public abstract class Handshake<I> {
  private static final int NONCE_BYTES = 16;
  private static final String ALGORITHM = "HmacSHA256";
  private static final SecureRandom RANDOM = new SecureRandom();

  private final SecretKeySpec secret;
  final ByteString nonce;
  volatile boolean done;

  private Handshake(byte[] secret) {
    this.secret = new SecretKeySpec(secret, ALGORITHM);
    byte[] bytes = new byte[NONCE_BYTES];
    RANDOM.nextBytes(bytes);
    nonce = ByteString.copyFrom(bytes);
  }

  public boolean isDone() {
    return done;
  }

  /**
   * Takes the other side's next message, and returns the answer if one is due.
   *
   * @throws ProtocolException if the other side must not be trusted
   */
  public abstract @Nullable MessageLite answer(I message) throws ProtocolException;

  ByteString proof(String role, long epoch, ByteString diallerNonce, ByteString masterNonce) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(secret);
      mac.update((role + " " + epoch + " " + diallerNonce.size() + " ").getBytes(UTF_8));
      return ByteString.copyFrom(mac.doFinal(diallerNonce.concat(masterNonce).toByteArray()));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JVM has " + ALGORITHM, e);
    }
  }

  static void verify(ByteString expected, ByteString given) throws ProtocolException {
    if (!MessageDigest.isEqual(expected.toByteArray(), given.toByteArray())) {
      throw new ProtocolException("the other side does not know the secret");
    }
  }

  /** The master's side. */
  public static final class Accepting extends Handshake<ToMaster> {
    private final long epoch;
    private @Nullable ByteString expected;

    public Accepting(byte[] secret, long epoch) {
      super(secret);
      this.epoch = epoch;
    }

    @Override
    public @Nullable FromMaster answer(ToMaster message) throws ProtocolException {
      if (expected != null) {
        verify(expected, message.getProof());
        done = true;
        return null;
      }
      if (message.getNonce().size() != NONCE_BYTES) {
        throw new ProtocolException("a line must begin with a nonce");
      }
      expected = proof("dialler", epoch, message.getNonce(), nonce);
      return FromMaster.newBuilder()
          .setChallenge(
              Challenge.newBuilder()
                  .setNonce(nonce)
                  .setEpoch(epoch)
                  .setProof(proof("master", epoch, message.getNonce(), nonce)))
          .build();
    }
  }

  /** The side of a worker or a client. */
  public static final class Dialling extends Handshake<FromMaster> {
    private volatile long epoch;

    public Dialling(byte[] secret) {
      super(secret);
    }

    public ToMaster opening() {
      return ToMaster.newBuilder().setNonce(nonce).build();
    }

    /** The master's, once the handshake is done. */
    public long epoch() {
      return epoch;
    }

    @Override
    public ToMaster answer(FromMaster message) throws ProtocolException {
      Challenge challenge = message.getChallenge();
      verify(
          proof("master", challenge.getEpoch(), nonce, challenge.getNonce()), challenge.getProof());
      epoch = challenge.getEpoch();
      done = true;
      return ToMaster.newBuilder()
          .setProof(proof("dialler", epoch, nonce, challenge.getNonce()))
          .build();
    }
  }
}
