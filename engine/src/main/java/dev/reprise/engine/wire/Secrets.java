package dev.reprise.engine.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Keys for other uses than the line, made so that none of them gives the secret away. */
public final class Secrets {
  private static final String ALGORITHM = "HmacSHA256";

  private Secrets() {}

  public static byte[] derive(byte[] secret, String purpose) {
    return sign(secret, purpose.getBytes(UTF_8));
  }

  static byte[] sign(byte[] secret, byte[] message) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(secret, ALGORITHM));
      return mac.doFinal(message);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JVM has " + ALGORITHM, e);
    }
  }
}
