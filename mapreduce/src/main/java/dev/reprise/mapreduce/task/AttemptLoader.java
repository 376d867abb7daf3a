package dev.reprise.mapreduce.task;

import dev.reprise.mapreduce.plan.ClassFile;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One attempt's copy of the job's classes. It notes the habits of those that get loaded. */
final class AttemptLoader extends URLClassLoader {
  static final String NAME = "job";

  static {
    registerAsParallelCapable();
  }

  private final Map<String, Habits> known;
  private final AtomicReference<@Nullable Runnable> jobFileWriter = new AtomicReference<>();
  private volatile @Nullable String lastingCall;
  private volatile boolean startsProcesses;
  private volatile boolean mayReadJobFile;

  /**
   * Makes a loader that has loaded nothing yet.
   *
   * @param known by class name, and shared among a worker's attempts so that each is read once
   */
  AttemptLoader(URL[] classPath, ClassLoader parent, Map<String, Habits> known) {
    super(NAME, classPath, parent);
    this.known = known;
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    Class<?> found = super.findClass(name);
    Habits habits = known.get(name);
    if (habits == null) {
      habits = readHabits(name);
      known.put(name, habits);
    }
    habits.lastingCall().ifPresent(call -> lastingCall = call);
    if (habits.startsProcesses()) {
      startsProcesses = true;
    }
    if (habits.namesJobFile() || habits.startsProcesses()) {
      mayReadJobFile = true;
      writeJobFileIfWanted();
    }
    return found;
  }

  private Habits readHabits(String name) throws ClassNotFoundException {
    try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
      return Habits.of(name, ClassFile.parse(in == null ? new byte[0] : in.readAllBytes()));
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  /** Runs the writer at most once, before any class that may read the file can run. */
  void beforeJobFileIsRead(Runnable writer) {
    jobFileWriter.set(writer);
    writeJobFileIfWanted();
  }

  private void writeJobFileIfWanted() {
    Runnable writer = mayReadJobFile ? jobFileWriter.getAndSet(null) : null;
    if (writer != null) {
      writer.run();
    }
  }

  @Nullable String lastingCall() {
    return lastingCall;
  }

  boolean mayHaveStartedProcesses() {
    return startsProcesses;
  }
}
