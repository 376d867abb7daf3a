package dev.reprise.engine.local;

import dev.reprise.engine.worker.Identity;
import dev.reprise.engine.worker.MasterLocator;
import dev.reprise.engine.worker.WorkerProcess;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;

/** The entry point of a local worker. */
public final class LocalWorker {
  static final String NODE = "local";

  private LocalWorker() {}

  /** The argument is its patience without a master, in milliseconds. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Path home = Path.of(System.getProperty(LocalWorkers.HOME_PROPERTY));
    StateFolder state = new StateFolder(home.resolve("../.."));
    Identity identity =
        new Identity(
            home.getFileName().toString(), NODE, System.getProperty(LocalWorkers.POOL_PROPERTY), 1);
    MasterLocator locator =
        () -> {
          if (!Files.isDirectory(home)) {
            throw new NoSuchFileException(home.toString());
          }
          return Rendezvous.find(state.journal());
        };
    WorkerProcess.run(
        identity,
        Rendezvous.readSecret(state.journal()),
        locator,
        Duration.ofMillis(Long.parseLong(args[0])),
        state.node());
  }
}
