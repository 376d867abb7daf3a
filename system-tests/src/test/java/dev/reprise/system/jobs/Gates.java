package dev.reprise.system.jobs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/**
 * Lets a test see and stop attempts at named points, through files in a local folder. A passage is
 * recorded by the attempt itself, so reruns are counted without trusting the journal.
 */
public record Gates(Path folder) {
  public static final String KEY = "probe.gates";

  /** One attempt's arrival at a point. */
  public record Passage(String point, String attempt, long pid) {}

  public static Gates of(Configuration conf) {
    return new Gates(Path.of(conf.get(KEY)));
  }

  /** The option that tells a job about these gates. */
  public String option() {
    return "-D" + KEY + "=" + folder;
  }

  /**
   * Stops attempts at a point, such as {@code map}, at one task's, such as {@code map-3}, or one
   * attempt, by its id, at any point.
   */
  public void hold(String point) throws IOException {
    Files.write(Files.createDirectories(folder).resolve("hold-" + point), new byte[0]);
  }

  public void release(String point) throws IOException {
    Files.delete(folder.resolve("hold-" + point));
  }

  /** Makes attempts throw at a point, once they are not held there. */
  public void breakAt(String point) throws IOException {
    Files.write(Files.createDirectories(folder).resolve("break-" + point), new byte[0]);
  }

  /** Every arrival so far at the point, whatever the task. */
  public List<Passage> passages(String point) throws IOException {
    try (Stream<Path> files = Files.list(Files.createDirectories(folder))) {
      return files
          .map(file -> file.getFileName().toString().split("@", -1))
          .filter(parts -> parts.length == 3 && parts[0].equals(point))
          .map(parts -> new Passage(point, parts[1], Long.parseLong(parts[2])))
          .sorted(Comparator.comparing(Passage::attempt))
          .toList();
    }
  }

  /** For a job's code: records the arrival, and waits while the test holds the point. */
  public void pass(String point, int task, Object attempt) throws IOException {
    Files.write(
        Files.createDirectories(folder)
            .resolve(point + "@" + attempt + "@" + ProcessHandle.current().pid()),
        new byte[0]);
    while (isSet("hold-", point, task) || Files.exists(folder.resolve("hold-" + attempt))) {
      LockSupport.parkNanos(20_000_000);
    }
    if (isSet("break-", point, task)) {
      throw new IOException(
          "could not pass " + point, new IllegalStateException("broken on purpose"));
    }
  }

  private boolean isSet(String prefix, String point, int task) {
    return Files.exists(folder.resolve(prefix + point))
        || Files.exists(folder.resolve(prefix + point + "-" + task));
  }
}
