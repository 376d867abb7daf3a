package dev.reprise.mapreduce.task;

import java.io.File;
import java.net.URL;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The worker's own classes, as the parent of each attempt's loader. It remembers what they do not
 * include: for each new loader, Hadoop would search all its jars again for counter names alone.
 */
final class SharedClasses extends ClassLoader {
  static {
    registerAsParallelCapable();
  }

  private static final int MAX_REMEMBERED = 2_000;

  private final Set<String> missingClasses = ConcurrentHashMap.newKeySet();
  private final Set<String> missingResources = ConcurrentHashMap.newKeySet();

  SharedClasses() {
    super(SharedClasses.class.getClassLoader());
  }

  /** Each job of a session asks for other names. */
  void forgetIfLarge() {
    if (missingClasses.size() + missingResources.size() > MAX_REMEMBERED) {
      missingClasses.clear();
      missingResources.clear();
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (missingClasses.contains(name)) {
      throw new ClassNotFoundException(name);
    }
    try {
      return getParent().loadClass(name);
    } catch (ClassNotFoundException e) {
      missingClasses.add(name);
      throw e;
    }
  }

  @Override
  public @Nullable URL getResource(String name) {
    // The working directory is on the class path, and an attempt may have written the file since.
    boolean isMissing = missingResources.contains(name) && !new File(name).exists();
    URL found = isMissing ? null : getParent().getResource(name);
    if (found == null) {
      missingResources.add(name);
    }
    return found;
  }
}
