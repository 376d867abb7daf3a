package dev.reprise.mapreduce.task;

import dev.reprise.engine.TaskContext;
import dev.reprise.mapreduce.Names;
import dev.reprise.mapreduce.plan.JobClassPath;
import dev.reprise.recovery.LocalFolder;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * Gives each attempt what a fresh JVM would: its own copy of the job's classes, and the system
 * properties and working directory as they were. A worker that cannot be restored is retired.
 */
final class Isolation {
  private static final String LOADER_NAME = "job";
  private static final long MAX_METASPACE_GROWTH = 64 << 20;
  private static final int MAX_THREADS = 128;

  private final File home = new File("").getAbsoluteFile();
  private final Set<Path> ownFiles = new HashSet<>(scratchFiles());
  private final Properties properties = (Properties) System.getProperties().clone();
  private final Locale locale = Locale.getDefault();
  private final TimeZone zone = TimeZone.getDefault();
  private final PrintStream out = System.out;
  private final PrintStream err = System.err;
  private final SharedClasses shared = new SharedClasses();
  private final URL @Nullable [] classPath;
  private long firstMetaspace;

  Isolation() throws IOException {
    String entries = System.getenv(Names.ATTEMPT_CLASS_PATH);
    classPath = entries == null ? null : JobClassPath.expand(entries, home);
  }

  Scope enter(TaskContext context) {
    // Tasks copy these totals into their counters.
    FileSystem.clearStatistics();
    return new Scope(
        context, classPath == null ? null : new URLClassLoader(LOADER_NAME, classPath, shared));
  }

  /** One attempt's stay in the worker. */
  final class Scope implements AutoCloseable {
    private final TaskContext context;
    private final @Nullable URLClassLoader loader;

    private Scope(TaskContext context, @Nullable URLClassLoader loader) {
      this.context = context;
      this.loader = loader;
    }

    /** Null where the job's classes are on the JVM's own class path. */
    @Nullable ClassLoader classLoader() {
      return loader;
    }

    /** Never throws, since the attempt may have committed. */
    @Override
    public void close() {
      if (loader == null) {
        context.retireWorker("each attempt of the job gets a JVM of its own");
        return;
      }
      try {
        String wear = findWear();
        if (wear != null) {
          context.retireWorker(wear);
        } else {
          loader.close();
          restore();
        }
      } catch (IOException | RuntimeException e) {
        context.retireWorker("it could not be restored after an attempt: " + e);
      }
    }
  }

  private void restore() throws IOException {
    System.setProperties((Properties) properties.clone());
    Locale.setDefault(locale);
    TimeZone.setDefault(zone);
    System.setOut(out);
    System.setErr(err);
    for (Path file : scratchFiles()) {
      if (!ownFiles.contains(file)) {
        new LocalFolder(file).deleteAll();
      }
    }
  }

  private List<Path> scratchFiles() throws IOException {
    List<Path> files = new ArrayList<>();
    for (Path folder :
        List.of(
            home.toPath(), home.toPath().resolve(YarnConfiguration.DEFAULT_CONTAINER_TEMP_DIR))) {
      new LocalFolder(folder).list().forEach(name -> files.add(folder.resolve(name)));
    }
    return files;
  }

  private @Nullable String findWear() {
    Map<Thread, StackTraceElement[]> threads = Thread.getAllStackTraces();
    for (Map.Entry<Thread, StackTraceElement[]> thread : threads.entrySet()) {
      if (Stream.of(thread.getValue())
          .anyMatch(frame -> LOADER_NAME.equals(frame.getClassLoaderName()))) {
        return "an attempt left the thread '" + thread.getKey().getName() + "' running";
      }
    }
    if (threads.size() > MAX_THREADS) {
      return "attempts have left " + threads.size() + " threads";
    }
    long metaspace =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getName().equals("Metaspace"))
            .mapToLong(pool -> pool.getUsage().getUsed())
            .sum();
    firstMetaspace = firstMetaspace == 0 ? metaspace : firstMetaspace;
    return metaspace - firstMetaspace > MAX_METASPACE_GROWTH
        ? "earlier attempts' classes fill its metaspace"
        : null;
  }
}
