package dev.reprise.mapreduce.task;

import static java.util.Objects.requireNonNull;

import dev.reprise.engine.TaskContext;
import dev.reprise.mapreduce.plan.JobClassPath;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.net.URL;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.ResourceBundle;
import java.util.TimeZone;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.FileSystem;
import org.jspecify.annotations.Nullable;

/**
 * Gives each attempt what a fresh JVM would: its own copy of the job's classes, and the JVM's
 * settings and working directory as they were. A worker that cannot be restored is retired.
 */
final class Isolation {
  private final File home = new File("").getAbsoluteFile();

  private final Properties properties = (Properties) System.getProperties().clone();
  private final Locale locale = Locale.getDefault();
  private final Locale formatLocale = Locale.getDefault(Locale.Category.FORMAT);
  private final TimeZone zone = TimeZone.getDefault();
  private final InputStream in = System.in;
  private final PrintStream out = System.out;
  private final PrintStream err = System.err;
  private final Thread.@Nullable UncaughtExceptionHandler lastResort =
      Thread.getDefaultUncaughtExceptionHandler();
  private final SharedClasses shared = new SharedClasses();
  private final Map<String, Habits> habits = new ConcurrentHashMap<>();
  private final LeakedThreads threads = new LeakedThreads();
  private final Memory memory = new Memory();
  private final @Nullable HadoopStatics statics = findStatics();
  private @Nullable WorkingDirectory workingDirectory;
  private URL @Nullable [] classPath;

  /**
   * The attempts from now on are of the job whose files the working directory has now.
   *
   * @param entries of its class path, or null if its classes are the JVM's own
   */
  void expect(@Nullable String entries) throws IOException {
    workingDirectory = new WorkingDirectory(home.toPath());
    classPath = entries == null ? null : JobClassPath.expand(entries, home);
    habits.clear();
    shared.forgetIfLarge();
  }

  private static @Nullable HadoopStatics findStatics() {
    try {
      return new HadoopStatics();
    } catch (ReflectiveOperationException | ClassCastException e) {
      return null;
    }
  }

  /** Call it on the attempt's thread. */
  Scope enter(TaskContext context) {
    // Tasks copy these totals into their counters.
    FileSystem.clearStatistics();
    if (classPath == null) {
      return new Scope(context, null);
    }
    AttemptLoader loader = new AttemptLoader(classPath, shared, habits);
    threads.watch();
    if (statics != null) {
      statics.lendToFileSystems(loader);
    }
    return new Scope(context, loader);
  }

  /** One attempt's stay in the worker. */
  final class Scope implements AutoCloseable {
    private final TaskContext context;
    private @Nullable AttemptLoader loader;

    private Scope(TaskContext context, @Nullable AttemptLoader loader) {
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
      try {
        String wear =
            loader == null ? "each attempt of the job gets a JVM of its own" : restore(loader);
        // Or the attempt's static fields would count as memory that cannot be freed.
        loader = null;
        wear = wear == null ? memory.findWear() : wear;
        if (wear != null) {
          context.retireWorker(wear);
        }
      } catch (IOException | InterruptedException | IllegalAccessException | RuntimeException e) {
        context.retireWorker("it could not be restored after an attempt: " + e);
      }
    }
  }

  /** Says why not, if it cannot. The loader then stays open, for the job's shutdown hooks. */
  private @Nullable String restore(AttemptLoader loader)
      throws IOException, InterruptedException, IllegalAccessException {
    if (statics == null) {
      return "this release of Hadoop cannot be made to forget an attempt's classes";
    }
    String wear = loader.lastingCall();
    wear = wear == null ? threads.find(loader) : wear;
    wear = wear == null ? statics.forget(loader) : wear;
    if (wear != null) {
      return wear;
    }
    if (loader.mayHaveStartedProcesses()) {
      ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    }
    // Hadoop looks up counter names for each loader, and a bundle that is a class would pin it.
    ResourceBundle.clearCache(loader);
    loader.close();
    restoreSettings();
    requireNonNull(workingDirectory).restore();
    return null;
  }

  private void restoreSettings() {
    System.setProperties((Properties) properties.clone());
    Locale.setDefault(locale);
    Locale.setDefault(Locale.Category.FORMAT, formatLocale);
    TimeZone.setDefault(zone);
    System.setIn(in);
    System.setOut(out);
    System.setErr(err);
    Thread.setDefaultUncaughtExceptionHandler(lastResort);
  }
}
