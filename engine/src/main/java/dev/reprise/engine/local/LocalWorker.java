package dev.reprise.engine.local;

import dev.reprise.engine.worker.Identity;
import dev.reprise.engine.worker.MasterLocator;
import dev.reprise.engine.worker.WorkerProcess;
import dev.reprise.recovery.LocalFolder;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The entry point of a worker that {@link WorkerJvms} starts. */
public final class LocalWorker {
  private record Locator(Path home, LocalFolder rendezvous) implements MasterLocator {
    @Override
    public Rendezvous.@Nullable Address find() throws IOException {
      if (!Files.isDirectory(home)) {
        throw new NoSuchFileException(home.toString());
      }
      return Rendezvous.find(rendezvous);
    }

    @Override
    public boolean isCheap() {
      return true;
    }
  }

  private LocalWorker() {}

  /**
   * The arguments are its patience without a master in milliseconds, its node's name, the folder
   * with its secret and its master's address, and the folder for the files of jobs.
   */
  public static void main(String[] args) throws IOException, InterruptedException {
    Path home = Path.of(System.getProperty(WorkerJvms.HOME_PROPERTY));
    LocalFolder rendezvous = new LocalFolder(Path.of(args[2]));
    Identity identity =
        new Identity(
            home.getFileName().toString(),
            args[1],
            System.getProperty(WorkerJvms.POOL_PROPERTY),
            1);
    WorkerProcess.run(
        identity,
        Rendezvous.readSecret(rendezvous),
        new Locator(home, rendezvous),
        Duration.ofMillis(Long.parseLong(args[0])),
        Path.of(args[3]));
  }
}
