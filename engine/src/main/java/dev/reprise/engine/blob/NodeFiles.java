package dev.reprise.engine.blob;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import dev.reprise.engine.JobFolder;
import dev.reprise.proto.JobFile;
import dev.reprise.proto.LiveJobs;
import dev.reprise.recovery.LocalFolder;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * What the processes of one node keep for jobs: a folder for each, and a cache of blobs. A job's
 * folder holds hard links into the cache, so that anyone may evict from it at any time.
 */
public final class NodeFiles {
  /** Where blobs come from. */
  public interface Origin {
    void copy(String hash, OutputStream target) throws IOException;
  }

  /** Removes what a job has left outside its folder. */
  public interface Leftovers {
    void remove(String job) throws IOException;
  }

  private static final int MAX_UNUSED_BLOBS = 256;
  private static final long MAX_UNUSED_BYTES = 1L << 30;
  private static final Duration UNUSED_TIME = Duration.ofMinutes(1);
  private static final String POSITION_MARK = "@";
  private static final String DRAFT = ".draft";

  private final Path cache;
  private final Path jobs;
  private final Origin origin;

  public NodeFiles(Path root, Origin origin) {
    this.cache = root.resolve("blobs");
    this.jobs = root.resolve("jobs");
    this.origin = origin;
  }

  /** The position is that of the job's submission, and tells it from an earlier job of its id. */
  public JobFolder folderOf(String job, long position, List<JobFile> files) {
    Path folder = pathOf(job, position);
    return new JobFolder() {
      @Override
      public List<String> fileNames() {
        return files.stream().map(JobFile::getName).toList();
      }

      @Override
      public Path file(String name) throws IOException {
        String hash =
            files.stream()
                .filter(file -> file.getName().equals(name))
                .findFirst()
                .orElseThrow(
                    () -> new NoSuchFileException(name, null, job + " was submitted without it"))
                .getBlob();
        Blobs.checkHash(hash);
        return once(folder, hash, draft -> fetch(hash, draft));
      }

      @Override
      public Path prepared(String name, Filler filler) throws IOException {
        return once(folder, "prepared-" + name, draft -> filler.fill(Files.createDirectory(draft)));
      }
    };
  }

  private Path pathOf(String job, long position) {
    return jobs.resolve(job + POSITION_MARK + position);
  }

  /** Makes the draft under a lock, and gives it its name only when it is whole. */
  private static Path once(Path folder, String name, JobFolder.Filler maker) throws IOException {
    Path made = folder.resolve(name);
    if (!Files.exists(made)) {
      new LocalFolder(folder).make();
      // A file lock is the whole process's, so its threads take turns first.
      synchronized (made.toString().intern()) {
        try (FileChannel lock = FileChannel.open(folder.resolve(name + ".lock"), CREATE, WRITE);
            FileLock unused = lock.lock()) {
          if (!Files.exists(made)) {
            Path draft = folder.resolve(name + DRAFT);
            new LocalFolder(draft).deleteAll();
            maker.fill(draft);
            Files.move(draft, made, StandardCopyOption.ATOMIC_MOVE);
          }
        }
      }
    }
    return made;
  }

  private void fetch(String hash, Path link) throws IOException {
    try {
      Files.createLink(link, cache.resolve(hash));
      return;
    } catch (NoSuchFileException e) {
      new LocalFolder(cache).make();
    }
    MessageDigest digest = Blobs.newDigest();
    try (FileChannel file = FileChannel.open(link, CREATE, WRITE)) {
      origin.copy(hash, new DigestOutputStream(Channels.newOutputStream(file), digest));
      // Or a power cut could leave a blob of the right name and the wrong content.
      file.force(false);
    }
    Blobs.verify(hash, digest);
    Files.setPosixFilePermissions(link, PosixFilePermissions.fromString("r-x------"));
    try {
      Files.createLink(cache.resolve(hash), link);
    } catch (FileAlreadyExistsException e) {
      // Another job on this node has fetched it meanwhile.
    }
  }

  /** Removes what ended jobs have left. Other processes may be doing the same. */
  public void sweep(LiveJobs live, Leftovers leftovers) throws IOException {
    Set<Long> kept = Set.copyOf(live.getJobsList());
    for (String name : Files.isDirectory(jobs) ? new LocalFolder(jobs).list() : List.<String>of()) {
      int mark = name.lastIndexOf(POSITION_MARK);
      long position = Long.parseLong(name.substring(mark + 1));
      if (position <= live.getUpTo() && !kept.contains(position)) {
        leftovers.remove(name.substring(0, mark));
        new LocalFolder(jobs.resolve(name)).deleteAll();
      }
    }
    evict();
  }

  public void remove(String job, long position) throws IOException {
    new LocalFolder(pathOf(job, position)).deleteAll();
  }

  /**
   * Removes the blobs that no job has used of late. Linking and unlinking both set a file's ctime.
   */
  public void evict() throws IOException {
    record Unused(Path path, FileTime since, long size) {}
    List<Unused> unused = new ArrayList<>();
    for (String name :
        Files.isDirectory(cache) ? new LocalFolder(cache).list() : List.<String>of()) {
      try {
        Map<String, Object> facts =
            Files.readAttributes(cache.resolve(name), "unix:nlink,ctime,size");
        if (Objects.equals(facts.get("nlink"), 1)) {
          unused.add(
              new Unused(
                  cache.resolve(name),
                  (FileTime) requireNonNull(facts.get("ctime")),
                  (Long) requireNonNull(facts.get("size"))));
        }
      } catch (NoSuchFileException e) {
        // Another process has evicted it.
      }
    }
    unused.sort(Comparator.comparing(Unused::since).reversed());
    Instant oldest = Instant.now().minus(UNUSED_TIME);
    long bytes = 0;
    for (int index = 0; index < unused.size(); index++) {
      Unused blob = unused.get(index);
      bytes += blob.size();
      if (index >= MAX_UNUSED_BLOBS
          || bytes > MAX_UNUSED_BYTES
          || blob.since().toInstant().isBefore(oldest)) {
        Files.deleteIfExists(blob.path());
      }
    }
  }
}
