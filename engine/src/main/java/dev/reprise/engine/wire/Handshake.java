package dev.reprise.engine.wire;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.reprise.proto.Challenge;
import dev.reprise.proto.ChallengeOrBuilder;
import dev.reprise.proto.FromMaster;
import dev.reprise.proto.ToMaster;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.SecureRandom;
import javax.crypto.Cipher;
import org.jspecify.annotations.Nullable;

/**
 * Each side proves that it knows the secret without sending it: the dialler sends a nonce, the
 * master its own nonce and a proof over both, the dialler its proof.
 *
 * @param <I> what this side receives
 */
public abstract class Handshake<I> {
  private static final int NONCE_BYTES = 16;

  private static final String MASTER = "master";
  private static final String DIALLER = "dialler";
  private static final SecureRandom RANDOM = new SecureRandom();

  private final byte[] secret;
  final ByteString nonce;
  volatile boolean done;
  private @Nullable Seal outgoing;
  private @Nullable Seal incoming;

  private Handshake(byte[] secret) {
    this.secret = secret.clone();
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

  /** A message as it travels. */
  public ByteBuffer seal(ByteBuffer message) throws ProtocolException {
    return outgoing == null ? message : outgoing.next(message);
  }

  /** Undoes the other side's {@link #seal}. */
  public ByteBuffer open(ByteBuffer payload) throws ProtocolException {
    return incoming == null ? payload : incoming.next(payload);
  }

  /** The keys are made like the proofs, but are never sent. */
  void finish(Challenge challenge, ByteString diallerNonce, String self, String other) {
    if (challenge.getSealed()) {
      outgoing =
          new Seal(
              proof("key of " + self, challenge, diallerNonce).toByteArray(), Cipher.ENCRYPT_MODE);
      incoming =
          new Seal(
              proof("key of " + other, challenge, diallerNonce).toByteArray(), Cipher.DECRYPT_MODE);
    }
    done = true;
  }

  ByteString proof(String role, ChallengeOrBuilder challenge, ByteString diallerNonce) {
    String context =
        (challenge.getSealed() ? "sealed " : "")
            + role
            + " "
            + challenge.getEpoch()
            + " "
            + diallerNonce.size()
            + " ";
    return ByteString.copyFrom(
        Secrets.sign(
            secret,
            ByteString.copyFromUtf8(context)
                .concat(diallerNonce)
                .concat(challenge.getNonce())
                .toByteArray()));
  }

  static void verify(ByteString expected, ByteString given) throws ProtocolException {
    if (!MessageDigest.isEqual(expected.toByteArray(), given.toByteArray())) {
      throw new ProtocolException("the other side does not know the secret");
    }
  }

  /** The master's side. */
  public static final class Accepting extends Handshake<ToMaster> {
    private final Challenge challenge;
    private @Nullable ByteString diallerNonce;

    public Accepting(byte[] secret, long epoch, boolean sealed) {
      super(secret);
      challenge = Challenge.newBuilder().setNonce(nonce).setEpoch(epoch).setSealed(sealed).build();
    }

    @Override
    public @Nullable FromMaster answer(ToMaster message) throws ProtocolException {
      if (diallerNonce != null) {
        verify(proof(DIALLER, challenge, diallerNonce), message.getProof());
        finish(challenge, diallerNonce, MASTER, DIALLER);
        return null;
      }
      if (message.getNonce().size() != NONCE_BYTES) {
        throw new ProtocolException("a line must begin with a nonce");
      }
      diallerNonce = message.getNonce();
      return FromMaster.newBuilder()
          .setChallenge(challenge.toBuilder().setProof(proof(MASTER, challenge, diallerNonce)))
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
      verify(proof(MASTER, challenge, nonce), challenge.getProof());
      epoch = challenge.getEpoch();
      finish(challenge, nonce, DIALLER, MASTER);
      return ToMaster.newBuilder().setProof(proof(DIALLER, challenge, nonce)).build();
    }
  }
}
