package dev.reprise.system.yarn.library;

import java.util.Locale;
import java.util.function.UnaryOperator;

/** In no jar but the one given to {@code -libjars}. */
public final class Shout implements UnaryOperator<String> {
  @Override
  public String apply(String line) {
    return line.toUpperCase(Locale.ROOT);
  }
}
