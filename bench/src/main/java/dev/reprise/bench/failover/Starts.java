package dev.reprise.bench.failover;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.bench.support.Await;
import dev.reprise.bench.support.BenchFailure;
import dev.reprise.engine.command.JobFiles;
import dev.reprise.proto.JobSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Jobs whose attempts note their own starts in a file, so that no figure rests on the journal. */
record Starts(Path folder) {
  private record Start(String task, Instant time) {}

  /** Its tasks note their start, and then run the shell line in the folder. */
  JobSpec job(String id, int tasks, String line) throws IOException {
    String json =
        """
        {"id": "%s", "stages": [{"name": "work", "tasks": %d,
         "shell": "echo $REPRISE_JOB/$REPRISE_TASK $(date +%%s%%3N) >> starts; %s"}]}
        """
            .formatted(id, tasks, line);
    return JobFiles.parse(json.getBytes(UTF_8), folder.toString(), path -> path);
  }

  /** Waits for the first start after a moment, of a task whose name begins so. */
  Instant awaitFirst(String prefix, Instant after) throws IOException, InterruptedException {
    Await.until(() -> first(prefix, after).isPresent(), ElectedSession.PATIENCE);
    return first(prefix, after)
        .orElseThrow(() -> new BenchFailure("no attempt has started; see the logs in " + folder));
  }

  private Optional<Instant> first(String prefix, Instant after) throws IOException {
    return all().stream()
        .filter(start -> start.task().startsWith(prefix) && start.time().isAfter(after))
        .map(Start::time)
        .min(Instant::compareTo);
  }

  int count() throws IOException {
    return all().size();
  }

  long reruns() throws IOException {
    List<Start> all = all();
    return all.size() - all.stream().map(Start::task).distinct().count();
  }

  private List<Start> all() throws IOException {
    Path file = folder.resolve("starts");
    return (Files.exists(file) ? Files.readAllLines(file) : List.<String>of())
        .stream()
            .map(line -> line.split(" ", -1))
            .map(words -> new Start(words[0], Instant.ofEpochMilli(Long.parseLong(words[1]))))
            .toList();
  }
}
