package dev.reprise.mapreduce.task;

import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells the threads that an attempt's own code left behind from those that Hadoop keeps. An idle
 * pool or timer shows nobody's frames, so what counts is whose code was making threads.
 */
final class LeakedThreads {
  private static final int MAX_THREADS = 128;

  /** For the threads of a pool that was shut down, but not waited for. */
  private static final long GRACE_MILLIS = 100;

  private volatile boolean jobMadeThreads;
  private Set<Thread> earlier = Thread.getAllStackTraces().keySet();

  /** The one hook that the JDK calls on the stack of whoever constructs a thread. */
  @SuppressWarnings("ThreadLocalUsage")
  private final InheritableThreadLocal<Boolean> births =
      new InheritableThreadLocal<>() {
        @Override
        protected Boolean childValue(Boolean parent) {
          if (isCalledByJob()) {
            jobMadeThreads = true;
          }
          return parent;
        }
      };

  /** Call it on the attempt's thread, before any of the job's code. */
  void watch() {
    jobMadeThreads = false;
    births.set(true);
  }

  /** Says why the worker should not go on, or else parts its threads from the attempt's loader. */
  @Nullable String find(ClassLoader attempt) throws InterruptedException {
    Map<Thread, StackTraceElement[]> threads = Thread.getAllStackTraces();
    for (Map.Entry<Thread, StackTraceElement[]> entry : threads.entrySet()) {
      Thread thread = entry.getKey();
      if (isSuspect(thread, entry.getValue())) {
        thread.join(GRACE_MILLIS);
        if (thread.isAlive()) {
          return "an attempt left the thread '" + thread.getName() + "' running";
        }
      } else if (Objects.equals(thread.getContextClassLoader(), attempt)) {
        thread.setContextClassLoader(attempt.getParent());
      }
    }
    earlier = threads.keySet();
    return threads.size() > MAX_THREADS
        ? "attempts have left " + threads.size() + " threads"
        : null;
  }

  private boolean isSuspect(Thread thread, StackTraceElement[] stack) {
    if (Stream.of(stack).anyMatch(LeakedThreads::isJobs)) {
      return true;
    }
    return jobMadeThreads
        && !earlier.contains(thread)
        && !belongsToJdk(thread)
        && Stream.of(stack).noneMatch(LeakedThreads::isFrameworks);
  }

  /** Such as the reaper of child processes, or a thread that parallel streams use. */
  private static boolean belongsToJdk(Thread thread) {
    ThreadGroup group = thread.getThreadGroup();
    return group == null
        || !Thread.currentThread().getThreadGroup().parentOf(group)
        || (thread instanceof ForkJoinWorkerThread worker
            && worker.getPool().equals(ForkJoinPool.commonPool()));
  }

  private static boolean isCalledByJob() {
    return Stream.of(new Throwable().getStackTrace())
        .dropWhile(frame -> !frame.getClassName().equals(Thread.class.getName()))
        .filter(frame -> isJobs(frame) || isFrameworks(frame))
        .limit(1)
        .anyMatch(LeakedThreads::isJobs);
  }

  private static boolean isJobs(StackTraceElement frame) {
    return AttemptLoader.NAME.equals(frame.getClassLoaderName());
  }

  /** Hadoop's utilities make threads for whoever calls them, and so do not count. */
  private static boolean isFrameworks(StackTraceElement frame) {
    String name = frame.getClassName();
    return name.startsWith("dev.reprise.")
        || (name.startsWith("org.apache.hadoop.")
            && !name.startsWith("org.apache.hadoop.util.")
            && !name.startsWith("org.apache.hadoop.thirdparty."));
  }
}
