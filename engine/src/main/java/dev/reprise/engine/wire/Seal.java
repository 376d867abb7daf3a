package dev.reprise.engine.wire;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.ProviderException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Encrypts the frames of one direction of a line, with AES-GCM. Its key is the line's own and each
 * frame's nonce is its number, so a frame that is changed, dropped, repeated or moved does not
 * open.
 */
final class Seal {
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;

  private final SecretKeySpec key;
  private final int mode;
  private final Cipher cipher;
  private long frames;

  /** The mode is one of {@link Cipher}'s. */
  Seal(byte[] key, int mode) {
    this.key = new SecretKeySpec(key, "AES");
    this.mode = mode;
    try {
      cipher = Cipher.getInstance("AES/GCM/NoPadding");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JVM has AES-GCM", e);
    }
  }

  /** Frames must be given in the order in which they travel. */
  ByteBuffer next(ByteBuffer frame) throws ProtocolException {
    try {
      cipher.init(
          mode,
          key,
          new GCMParameterSpec(
              TAG_BITS, ByteBuffer.allocate(NONCE_BYTES).putLong(frames++).array()));
      ByteBuffer result = ByteBuffer.allocate(cipher.getOutputSize(frame.remaining()));
      cipher.doFinal(frame, result);
      return result.flip();
    } catch (GeneralSecurityException | ProviderException e) {
      throw (ProtocolException)
          new ProtocolException("a frame has been tampered with").initCause(e);
    }
  }
}
