package dev.reprise.engine.worker;

import dev.reprise.engine.TaskContext;
import dev.reprise.proto.JobFile;
import dev.reprise.proto.Launch;
import dev.reprise.proto.LiveJobs;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.LoggerFactory;

/** A class loader for each job that has brought classes, until the job has ended. */
public final class JobLoaders {
  /** Begins the name of each file of a job that is on its class path. No other has a slash. */
  public static final String CLASS_PATH = "classpath/";

  private record Opened(long jobPosition, URLClassLoader loader) {}

  private final ClassLoader workers =
      Objects.requireNonNullElse(
          Thread.currentThread().getContextClassLoader(), JobLoaders.class.getClassLoader());
  private final Map<String, Opened> byJob = new ConcurrentHashMap<>();

  /** For one thread at a time. The worker's own loader, if the job has brought none. */
  ClassLoader of(TaskContext attempt) throws IOException {
    Launch launch = attempt.launch();
    Opened known = byJob.get(launch.getAttempt().getJob());
    if (known != null && known.jobPosition() == launch.getJobPosition()) {
      return known.loader();
    }
    List<URL> jars = new ArrayList<>();
    for (JobFile file : launch.getJobFilesList()) {
      if (file.getName().startsWith(CLASS_PATH)) {
        jars.add(attempt.jobFolder().file(file.getName()).toUri().toURL());
      }
    }
    if (jars.isEmpty()) {
      return workers;
    }

    URLClassLoader loader = new URLClassLoader(jars.toArray(URL[]::new), workers);
    Optional.ofNullable(
            byJob.put(launch.getAttempt().getJob(), new Opened(launch.getJobPosition(), loader)))
        .ifPresent(JobLoaders::close);
    return loader;
  }

  /** Closes those of all other jobs than these. */
  void keepOnly(LiveJobs live) {
    for (Map.Entry<String, Opened> job : Map.copyOf(byJob).entrySet()) {
      long position = job.getValue().jobPosition();
      if (position <= live.getUpTo()
          && !live.getJobsList().contains(position)
          && byJob.remove(job.getKey(), job.getValue())) {
        close(job.getValue());
      }
    }
  }

  private static void close(Opened opened) {
    try {
      opened.loader().close();
    } catch (IOException e) {
      LoggerFactory.getLogger(JobLoaders.class).warn("Could not close the jars of an ended job", e);
    }
  }
}
