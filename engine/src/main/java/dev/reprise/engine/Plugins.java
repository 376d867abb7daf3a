package dev.reprise.engine;

import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Function;

/** What {@link ServiceLoader} finds through this thread's class loader. */
public final class Plugins {
  private Plugins() {}

  public static <T> Optional<T> named(String name, Class<T> kind, Function<T, String> nameOf) {
    return ServiceLoader.load(kind).stream()
        .map(ServiceLoader.Provider::get)
        .filter(found -> nameOf.apply(found).equals(name))
        .findFirst();
  }
}
