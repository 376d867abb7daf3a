package dev.reprise.engine.rest;

import dev.reprise.engine.wire.Secrets;
import java.util.HexFormat;

/** The bearer token of a session. Whoever overhears it still cannot dial the master's line. */
public final class Tokens {
  static final String SCHEME = "Bearer ";

  private Tokens() {}

  public static String of(byte[] secret) {
    return HexFormat.of().formatHex(Secrets.derive(secret, "reprise bearer token 1"));
  }
}
