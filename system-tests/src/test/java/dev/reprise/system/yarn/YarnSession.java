package dev.reprise.system.yarn;

import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;

/** A session as the cluster sees it. */
record YarnSession(Cluster cluster, ApplicationId id) {
  static final String ALL_FOLDERS = Cluster.USER_AREA + "/.reprise/sessions";

  private static final Set<RMAppState> ENDS =
      Set.of(RMAppState.FINISHED, RMAppState.FAILED, RMAppState.KILLED);

  static YarnSession start(Cluster cluster, Clients clients, Object... options)
      throws IOException, InterruptedException {
    String printed = launch(clients, options).expectExit(0).out();
    assertThat(printed).matches("application_\\d+_\\d+\n");
    return new YarnSession(cluster, ApplicationId.fromString(printed.strip()));
  }

  static Launched launch(Clients clients, Object... options) throws IOException {
    return clients
        .reprise()
        .start(Stream.concat(Stream.of("session", "start"), Stream.of(options)).toArray());
  }

  /** The option that sends a job here. */
  String target() {
    return "-Dreprise.target=" + id;
  }

  /** For its containers. */
  Application application() {
    return new Application(cluster, id.toString().replace("application", "job"));
  }

  RMApp inYarn() {
    return cluster.yarn().application(id);
  }

  String folder() {
    return ALL_FOLDERS + "/" + id;
  }

  void awaitWorkers(int count) {
    until("the session has " + count + " workers", () -> application().workers().size() == count);
  }

  /** Waits for the end, and returns YARN's account of it. */
  String awaitEnd() {
    until(id + " has ended", () -> ENDS.contains(inYarn().getState()));
    return inYarn().getDiagnostics().toString();
  }

  /** The size of each file that the nodes keep for the session, but for its logs. */
  Map<Path, Long> localFiles() throws IOException {
    Map<Path, Long> sizes = new TreeMap<>();
    for (Path folder : cluster.yarn().localFolders(id)) {
      Files.walkFileTree(
          folder,
          new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes facts) {
              sizes.put(file, facts.size());
              return FileVisitResult.CONTINUE;
            }

            /** Workers delete files at any moment. */
            @Override
            public FileVisitResult visitFileFailed(Path file, IOException e) {
              return FileVisitResult.CONTINUE;
            }
          });
    }
    return sizes;
  }

  /** Whether a node has map output or any other file of the job. */
  boolean hasFilesOf(Application job) throws IOException {
    String number = job.jobId().substring("job".length());
    return localFiles().keySet().stream().anyMatch(file -> file.toString().contains(number));
  }
}
