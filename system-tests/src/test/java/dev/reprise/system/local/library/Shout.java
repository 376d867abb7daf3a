package dev.reprise.system.local.library;

import java.util.Locale;

/** Outside the job's jar, so that only {@code -libjars} can supply it. */
public final class Shout {
  private Shout() {}

  public static String of(String text) {
    return text.toUpperCase(Locale.ROOT);
  }
}
