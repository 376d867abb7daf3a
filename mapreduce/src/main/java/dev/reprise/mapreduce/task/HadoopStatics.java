package dev.reprise.mapreduce.task;

import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableFactories;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.hadoop.util.WeakReferenceMap;
import org.jspecify.annotations.Nullable;

/**
 * The private static fields in which Hadoop keeps an attempt's classes. Left there, they would be
 * handed to the next attempt, and would keep all that their own static fields hold in memory.
 */
final class HadoopStatics {
  /** By name, since older releases lack it. */
  private static final String THREAD_STATISTICS =
      "org.apache.hadoop.fs.statistics.impl.IOStatisticsContextIntegration";

  private final Map<Class<?>, ?> constructors =
      registry(ReflectionUtils.class, "CONSTRUCTOR_CACHE");
  private final Map<Class<?>, ?> comparators = registry(WritableComparator.class, "comparators");
  private final Map<Class<?>, ?> factories = registry(WritableFactories.class, "CLASS_TO_FACTORY");
  private final Map<?, ?> classesByLoader =
      (Map<?, ?>) field(Configuration.class, "CACHE_CLASSES").get(null);
  private final WeakReferenceMap<?, ?> statisticsByThread =
      (WeakReferenceMap<?, ?>)
          field(Class.forName(THREAD_STATISTICS), "ACTIVE_IOSTATS_CONTEXT").get(null);
  private final Field serializations = field(ReflectionUtils.class, "serialFactory");
  private final Object fileSystemCache = field(FileSystem.class, "CACHE").get(null);
  private final Map<?, ?> fileSystems =
      (Map<?, ?>) field(fileSystemCache.getClass(), "map").get(fileSystemCache);
  private List<Configuration> borrowers = List.of();

  /** Throws under a release of Hadoop that keeps them elsewhere. */
  HadoopStatics() throws ReflectiveOperationException {
    // It keeps for ever the context loader of the thread that uses it first.
    Class.forName(CompressionCodecFactory.class.getName());
  }

  /** Jobs look their classes up through {@code getConf()} of a cached file system. */
  void lendToFileSystems(ClassLoader loader) {
    synchronized (fileSystemCache) {
      borrowers =
          fileSystems.values().stream()
              .map(fileSystem -> ((FileSystem) fileSystem).getConf())
              .filter(Objects::nonNull)
              .toList();
    }
    borrowers.forEach(conf -> conf.setClassLoader(loader));
  }

  /** Drops the attempt's classes, and names what it changed that cannot be put back. */
  @Nullable String forget(ClassLoader attempt) throws IllegalAccessException {
    // The attempt may have closed some of those file systems, and opened others.
    borrowers.forEach(conf -> conf.setClassLoader(attempt.getParent()));
    lendToFileSystems(attempt.getParent());
    serializations.set(null, null);
    synchronized (classesByLoader) {
      classesByLoader.remove(attempt);
    }
    // It has an entry for every thread that has ever opened a local file.
    statisticsByThread.prune();
    for (Map<Class<?>, ?> registry : List.of(constructors, comparators, factories)) {
      registry.keySet().removeIf(type -> attempt.equals(type.getClassLoader()));
    }
    for (Map.Entry<Class<?>, ?> entry : comparators.entrySet()) {
      ((WritableComparator) entry.getValue()).setConf(null);
      // Each of Hadoop's types registers a nested class of its own.
      if (!entry.getValue().getClass().getName().startsWith(entry.getKey().getName())) {
        return "an attempt registered a comparator for " + entry.getKey().getName();
      }
    }
    for (Map.Entry<Class<?>, ?> entry : factories.entrySet()) {
      if (attempt.equals(entry.getValue().getClass().getClassLoader())) {
        return "an attempt registered a factory for " + entry.getKey().getName();
      }
    }
    return null;
  }

  @SuppressWarnings("unchecked")
  private static Map<Class<?>, ?> registry(Class<?> owner, String name)
      throws ReflectiveOperationException {
    return (Map<Class<?>, ?>) field(owner, name).get(null);
  }

  private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
