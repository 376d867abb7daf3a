package dev.reprise.engine;

import java.util.regex.Pattern;

/** Text that may come from anyone, made unable to steer a terminal. */
public final class PlainText {
  /** Control characters, and those that reverse the direction of what follows. */
  public static final Pattern STEERING =
      Pattern.compile("[\\p{Cc}\\u202a-\\u202e\\u2066-\\u2069&&[^\n\t]]");

  private PlainText() {}

  public static String of(String text) {
    return STEERING.matcher(text.replace("\r\n", "\n")).replaceAll("?");
  }
}
