package dev.reprise.engine.standalone;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.reprise.engine.local.WorkerJvms;
import dev.reprise.recovery.LocalFolder;
import dev.reprise.recovery.Rendezvous;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** All that a node keeps on disk. It is one process's own until that closes it or ends. */
public final class NodeFolder implements Closeable {
  private static final String LOCK = "reprise-node.lock";
  private static final String IDENTITY = "identity";
  private static final String NAME = "name";

  private final Path root;
  private final FileChannel lock;

  private NodeFolder(Path root, FileChannel lock) {
    this.root = root;
    this.lock = lock;
  }

  /** Refuses a folder that another node is using, or that holds files which are not a node's. */
  public static NodeFolder claim(Path root) throws IOException {
    NodeFolder folder = tryClaim(root.toAbsolutePath().normalize());
    if (folder == null) {
      throw new IOException("another node is using the folder " + root);
    }
    return folder;
  }

  /** The first of {@code name-1}, {@code name-2} and so on that no node is using. */
  public static NodeFolder claimAny(Path parent, String name) throws IOException {
    for (int number = 1; ; number++) {
      NodeFolder folder = tryClaim(parent.toAbsolutePath().resolve(name + "-" + number));
      if (folder != null) {
        return folder;
      }
    }
  }

  private static @Nullable NodeFolder tryClaim(Path root) throws IOException {
    LocalFolder folder = new LocalFolder(root);
    if (Files.exists(root) && !Files.isDirectory(root)) {
      throw new IOException("the node's folder " + root + " is a file");
    }
    folder.make();
    if (!folder.list().isEmpty() && !folder.exists(LOCK)) {
      throw new IOException(
          "the node's folder " + root + " holds other files; name an empty or a new folder");
    }
    FileChannel lock = FileChannel.open(root.resolve(LOCK), CREATE, WRITE);
    if (lock.tryLock() == null) {
      lock.close();
      return null;
    }
    return new NodeFolder(root, lock);
  }

  public Path root() {
    return root;
  }

  WorkerJvms.Site site() {
    return new WorkerJvms.Site(root.resolve("workers"), rendezvous().path(), root.resolve("files"));
  }

  /** What the node knows of its session: the secret, its own name, and the masters' addresses. */
  LocalFolder rendezvous() {
    return new LocalFolder(root.resolve("session"));
  }

  Path peers() {
    return rendezvous().path().resolve("peers");
  }

  /** What the node serves to others. */
  Path data() {
    return root.resolve("data");
  }

  Path logs() {
    return root.resolve("logs");
  }

  /** Whether what is here was left by a node of the session with this secret. */
  boolean belongsTo(byte[] secret) throws IOException {
    return rendezvous().exists(IDENTITY)
        && MessageDigest.isEqual(secret, Rendezvous.readSecret(rendezvous()));
  }

  /** Makes the folder that of a new node. No worker may be using it. */
  void beginAnew(byte[] secret) throws IOException {
    clear();
    for (Path folder :
        List.of(site().homes(), site().files(), rendezvous().path(), data(), logs())) {
      new LocalFolder(folder).make();
    }
    Rendezvous.storeSecret(rendezvous(), secret);
    write(IDENTITY, UUID.randomUUID().toString());
  }

  /** Removes all but the logs. */
  void clear() throws IOException {
    rendezvous().delete(IDENTITY);
    for (Path folder : List.of(rendezvous().path(), site().homes(), site().files(), data())) {
      new LocalFolder(folder).deleteAll();
    }
  }

  String identity() throws IOException {
    return Files.readString(rendezvous().path().resolve(IDENTITY));
  }

  /** Empty if no node has had one here yet. */
  String name() throws IOException {
    return rendezvous().exists(NAME) ? Files.readString(rendezvous().path().resolve(NAME)) : "";
  }

  void keepName(String name) throws IOException {
    write(NAME, name);
  }

  private void write(String file, String text) throws IOException {
    rendezvous().publish(file, out -> out.append(text.getBytes(UTF_8)));
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
