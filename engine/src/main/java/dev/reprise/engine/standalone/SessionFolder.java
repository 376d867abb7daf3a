package dev.reprise.engine.standalone;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.reprise.engine.Services;
import dev.reprise.engine.master.Master;
import dev.reprise.engine.rest.Http;
import dev.reprise.recovery.Folder;
import dev.reprise.recovery.LocalFolder;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/**
 * All that a standalone session keeps, on a local disk or HDFS.
 *
 * @param location its full name, as {@code folders} takes it
 */
public record SessionFolder(String location, Master.Folders folders) {
  private static final String JOURNAL = "journal";
  private static final String BLOBS = "blobs";
  private static final String HISTORY = "history";
  private static final String LOCAL = "local";

  /** A local run's name for it too, so that neither starts on the other's folder. */
  private static final String LOCK = "reprise.lock";

  private static final Set<String> EXPECTED =
      Set.of(JOURNAL, BLOBS, HISTORY, LOCAL, LOCK, "lost+found");

  public Folder journal() throws IOException {
    return folders.open(location + "/" + JOURNAL);
  }

  public Folder blobs() throws IOException {
    return folders.open(location + "/" + BLOBS);
  }

  public String history() {
    return location + "/" + HISTORY;
  }

  /** Where masters keep their own files unless they are told otherwise. */
  public Path defaultLocalRoot(Path home) throws IOException {
    return folders.open(location) instanceof LocalFolder local
        ? local.path().resolve(LOCAL)
        : home.resolve(".reprise").resolve("masters");
  }

  /**
   * Makes the folder ready, and holds it until the services are closed.
   *
   * @param isElected whether this master shares it with others under an election
   * @throws IOException if it holds other files, or this master would fence one that is alive
   */
  public void claim(boolean isElected, Services services) throws IOException {
    Folder root = folders.open(location);
    if (root instanceof LocalFolder local && Files.isRegularFile(local.path())) {
      throw new IOException("the session folder " + local.path() + " is a file");
    }
    root.make();
    List<String> names = root.list();
    if (!names.containsAll(List.of(JOURNAL, BLOBS)) && !EXPECTED.containsAll(names)) {
      throw new IOException(
          root.locate("") + " holds other files than a session's; name an empty or a new folder");
    }
    blobs().make();
    journal().make();
    boolean isTaken =
        root instanceof LocalFolder local
            ? !tryLock(local.path(), isElected, services)
            : !isElected && LifeSigns.areShownBy(journal());
    if (isTaken) {
      Rendezvous.Address master = Rendezvous.find(journal());
      throw new IOException(
          "a master of "
              + root.locate("")
              + " is still alive"
              + (master == null ? "" : "; the last to lead was " + Http.urlOf(master))
              + ". Stop it, or give every master --zookeeper");
    }
  }

  /** A folder under the root that no other master uses, and the same after a restart. */
  public Path claimLocal(Path root, Services services) throws IOException {
    for (int number = 1; ; number++) {
      Path folder =
          root.resolve("master-" + Integer.toHexString(location.hashCode()) + "-" + number);
      new LocalFolder(folder).make();
      if (tryLock(folder, false, services)) {
        return folder;
      }
    }
  }

  private static boolean tryLock(Path folder, boolean shared, Services services)
      throws IOException {
    FileChannel file = FileChannel.open(folder.resolve(LOCK), CREATE, READ, WRITE);
    return services.add(file).tryLock(0, Long.MAX_VALUE, shared) != null;
  }
}
