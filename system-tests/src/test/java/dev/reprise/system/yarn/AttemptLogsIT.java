package dev.reprise.system.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.jobs.Gates;
import dev.reprise.system.jobs.yarn.TalkativeMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Attempts that share a worker do not share their logs. */
class AttemptLogsIT extends OnCluster {
  @Test
  void eachAttemptHasFilesWithOnlyItsOwnLines() throws Exception {
    // With more maps than the cluster has workers, some share one.
    Probe job = probe(4, 1).submit("-Dmapreduce.job.map.class=" + TalkativeMapper.class.getName());

    job.assertSucceeded();

    List<Path> files = new ArrayList<>();
    for (Path folder : yarn.logFolders(job.application.id())) {
      try (Stream<Path> listed = Files.list(folder)) {
        listed.forEach(files::add);
      }
    }
    List<String> found = new ArrayList<>();
    for (Path file : files) {
      Files.readAllLines(file).stream()
          .filter(line -> line.matches(".*(syslog|stdout|stderr) of attempt_.*"))
          .forEach(line -> found.add(file.getFileName() + ": " + line.replaceFirst(".*: ", "")));
    }
    assertThat(found)
        .containsExactlyInAnyOrderElementsOf(
            job.gates.passages("map").stream()
                .map(Gates.Passage::attempt)
                .flatMap(
                    attempt ->
                        Stream.of("syslog", "stdout", "stderr")
                            .map(log -> log + "_" + attempt + ": " + log + " of " + attempt))
                .toList());
  }
}
