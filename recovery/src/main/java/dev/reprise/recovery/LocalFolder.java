package dev.reprise.recovery;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** A folder on a local disk. */
public record LocalFolder(Path path) implements Folder {
  @Override
  public String locate(String name) {
    return path.resolve(name).toString();
  }

  @Override
  public void make() throws IOException {
    if (!Files.isDirectory(path)) {
      Files.createDirectories(path, permissions("rwx------"));
    }
  }

  @Override
  public List<String> list() throws IOException {
    try (Stream<Path> files = Files.list(path)) {
      return files.map(file -> file.getFileName().toString()).toList();
    }
  }

  @Override
  public boolean exists(String name) {
    return Files.exists(path.resolve(name));
  }

  @Override
  public InputStream read(String name) throws IOException {
    return Files.newInputStream(path.resolve(name));
  }

  @Override
  public Appender create(String name) throws IOException {
    FileChannel file =
        FileChannel.open(path.resolve(name), Set.of(CREATE_NEW, WRITE), permissions("rw-------"));
    return new Appender() {
      private boolean listed;

      @Override
      public void append(byte[] bytes) throws IOException {
        for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
          file.write(rest);
        }
      }

      @Override
      public void sync() throws IOException {
        file.force(false);
        if (!listed) {
          forceFolder();
          listed = true;
        }
      }

      @Override
      public void close() throws IOException {
        file.close();
      }
    };
  }

  @Override
  public void rename(String from, String to) throws IOException {
    Files.move(path.resolve(from), path.resolve(to), StandardCopyOption.ATOMIC_MOVE);
    forceFolder();
  }

  @Override
  public void delete(String name) throws IOException {
    Files.deleteIfExists(path.resolve(name));
  }

  /** A lock would not do: a frozen master keeps it. */
  @Override
  public boolean canFence() {
    return false;
  }

  @Override
  public void fence(String name) {}

  @Override
  public void force(String name) throws IOException {
    try (FileChannel file = FileChannel.open(path.resolve(name))) {
      file.force(false);
    }
  }

  /** Deletes the folder and all that is in it, without following links. */
  public void deleteAll() throws IOException {
    if (Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
      try (Stream<Path> files = Files.walk(path)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.deleteIfExists(file);
        }
      } catch (UncheckedIOException e) {
        throw e.getCause();
      }
    }
  }

  /** As {@link #deleteAll}, for leftovers that are not worth failing for. */
  public void deleteAllOrWarn() {
    try {
      deleteAll();
    } catch (IOException e) {
      LoggerFactory.getLogger(LocalFolder.class)
          .warn("Could not delete {}: {}", path, e.toString());
    }
  }

  private void forceFolder() throws IOException {
    force(".");
  }

  private static FileAttribute<Set<PosixFilePermission>> permissions(String mode) {
    return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode));
  }
}
