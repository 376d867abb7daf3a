package dev.reprise.engine.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The bearer token of a session. Whoever overhears it still cannot dial the master's line. */
public final class Tokens {
  static final String SCHEME = "Bearer ";

  private static final String ALGORITHM = "HmacSHA256";

  private Tokens() {}

  public static String of(byte[] secret) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(secret, ALGORITHM));
      return HexFormat.of().formatHex(mac.doFinal("reprise bearer token 1".getBytes(UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JVM has " + ALGORITHM, e);
    }
  }
}
