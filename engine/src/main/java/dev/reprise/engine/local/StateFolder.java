package dev.reprise.engine.local;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.reprise.engine.Services;
import dev.reprise.recovery.History;
import dev.reprise.recovery.LocalFolder;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** All that a local run keeps on disk. */
public record StateFolder(Path root) {
  private static final String LOCK = "reprise.lock";

  public StateFolder {
    root = root.toAbsolutePath().normalize();
  }

  public LocalFolder journal() {
    return new LocalFolder(root.resolve("journal"));
  }

  public Path store() {
    return root.resolve("store");
  }

  /** Holds the working directory of each live worker. */
  public Path workers() {
    return root.resolve("workers");
  }

  /** Holds what the workers keep for jobs. */
  public Path node() {
    return root.resolve("node");
  }

  /** Only an embedded engine's folder has it. */
  public LocalFolder blobs() {
    return new LocalFolder(root.resolve("files"));
  }

  /** Names the YARN application of an embedded engine, which then has the journal. */
  public Path application() {
    return root.resolve("application");
  }

  public Path logs() {
    return root.resolve("logs");
  }

  /** Holds a folder for the files of each unfinished job. */
  public Path jobs() {
    return root.resolve("jobs");
  }

  public boolean hasJournal() throws IOException {
    return Files.isDirectory(journal().path()) && History.isJournal(journal());
  }

  /**
   * Makes the folder this process's own until the result is closed or the process ends.
   *
   * @throws IOException if its master is alive, or if it holds files that are not a run's
   */
  public Closeable claim() throws IOException {
    LocalFolder folder = new LocalFolder(root);
    if (Files.exists(root) && !Files.isDirectory(root)) {
      throw new IOException("the state folder " + root + " is a file");
    }
    folder.make();
    if (folder.exists("blobs") && hasJournal()) {
      throw new IOException(root + " is a session's folder; go on with `reprise master --dir`");
    }
    if (!folder.exists(LOCK)
        && !folder.exists(LOCK + "-within")
        && !folder.list().isEmpty()
        && !hasJournal()) {
      throw new IOException(
          "the state folder " + root + " holds other files; name an empty or a new folder");
    }
    // A failed try ends with a close, which gives up this process's lock on that file. So a second
    // try in one JVM must fail at another file than the one that keeps other processes out.
    Services locks = new Services();
    try {
      for (String name : List.of(LOCK + "-within", LOCK)) {
        if (locks.add(FileChannel.open(root.resolve(name), CREATE, WRITE)).tryLock() == null) {
          throw new OverlappingFileLockException();
        }
      }
    } catch (OverlappingFileLockException e) {
      locks.close();
      throw new IOException("the master of " + root + " is still alive", e);
    }
    journal().make();
    return locks::close;
  }
}
