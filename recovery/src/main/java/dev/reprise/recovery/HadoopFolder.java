package dev.reprise.recovery;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.client.HdfsClientConfigKeys.BlockWrite;

/** A folder on HDFS. Other Hadoop file systems serve for reading and for finished histories. */
public final class HadoopFolder implements Folder {
  private static final Duration FENCE_PATIENCE = Duration.ofMinutes(10);
  private static final FsPermission OWNER_FOLDER = FsPermission.createImmutable((short) 0700);
  private static final FsPermission OWNER_FILE = FsPermission.createImmutable((short) 0600);

  private final FileSystem fs;
  private final Path path;

  private HadoopFolder(FileSystem fs, Path path) {
    this.fs = fs;
    this.path = path;
  }

  /** The folder at a Hadoop path. Local ones bypass Hadoop, whose local streams cannot sync. */
  public static Folder at(Path path, Configuration conf) throws IOException {
    // Without a look at fs.file.impl, whose class may be in a jar that only the job has.
    if ("file".equals(path.toUri().getScheme())) {
      return new LocalFolder(java.nio.file.Path.of(path.toUri().getPath()));
    }
    FileSystem fs = path.getFileSystem(conf);
    Path full = fs.makeQualified(path);
    if ("file".equals(full.toUri().getScheme())) {
      return at(full, conf);
    }
    if ("viewfs".equals(full.toUri().getScheme()) && fs.exists(full)) {
      return at(fs.resolvePath(full), conf);
    }
    return new HadoopFolder(fs, full);
  }

  /**
   * HDFS sleeps 400 ms in most calls of {@code close}. This starts the wait at 5 ms and adds
   * retries so that the total patience does not shrink, unless the user has set the delay.
   */
  public static void closeFilesPromptly(Configuration conf) {
    String delay = BlockWrite.LOCATEFOLLOWINGBLOCK_INITIAL_DELAY_MS_KEY;
    String retries = BlockWrite.LOCATEFOLLOWINGBLOCK_RETRIES_KEY;
    int stock = BlockWrite.LOCATEFOLLOWINGBLOCK_INITIAL_DELAY_MS_DEFAULT;
    if (conf.getInt(delay, stock) == stock) {
      conf.setInt(delay, 5);
      // Seven doublings bring 5 ms past 400 ms.
      conf.setInt(
          retries, conf.getInt(retries, BlockWrite.LOCATEFOLLOWINGBLOCK_RETRIES_DEFAULT) + 7);
    }
  }

  @Override
  public String locate(String name) {
    return name.isEmpty() ? path.toString() : file(name).toString();
  }

  @Override
  public void make() throws IOException {
    fs.mkdirs(path, OWNER_FOLDER);
  }

  @Override
  public List<String> list() throws IOException {
    try {
      return Stream.of(fs.listStatus(path)).map(file -> file.getPath().getName()).toList();
    } catch (FileNotFoundException e) {
      throw (IOException) new NoSuchFileException(path.toString()).initCause(e);
    }
  }

  @Override
  public boolean exists(String name) throws IOException {
    return fs.exists(file(name));
  }

  @Override
  public InputStream read(String name) throws IOException {
    return fs.open(file(name));
  }

  @Override
  public Appender create(String name) throws IOException {
    FSDataOutputStream out;
    try {
      // Under erasure coding, both kinds of flush would silently do nothing.
      out =
          fs instanceof DistributedFileSystem hdfs
              ? hdfs.createFile(file(name))
                  .overwrite(false)
                  .permission(OWNER_FILE)
                  .replicate()
                  .build()
              : fs.create(file(name), false);
    } catch (IOException e) {
      // HDFS has one error for a closed file and another for one that is being written.
      throw exists(name)
          ? (IOException) new FileAlreadyExistsException(locate(name)).initCause(e)
          : e;
    }
    return new Appender() {
      @Override
      public void append(byte[] bytes) throws IOException {
        out.write(bytes);
        out.hflush();
      }

      @Override
      public void sync() throws IOException {
        out.hsync();
      }

      @Override
      public void close() throws IOException {
        out.close();
      }
    };
  }

  @Override
  public void rename(String from, String to) throws IOException {
    if (fs instanceof DistributedFileSystem hdfs) {
      hdfs.rename(file(from), file(to), Options.Rename.OVERWRITE);
      return;
    }
    delete(to);
    if (!fs.rename(file(from), file(to))) {
      throw new IOException("could not rename " + locate(from) + " to " + to);
    }
  }

  @Override
  public void delete(String name) throws IOException {
    fs.delete(file(name), false);
  }

  @Override
  public boolean canFence() {
    return true;
  }

  /** Recovery can stall on a dead DataNode, so it is asked for again, ever more rarely. */
  @Override
  public void fence(String name) throws IOException {
    if (!(fs instanceof DistributedFileSystem hdfs)) {
      throw new IOException("a journal must be on HDFS or a local disk, which " + path + " is not");
    }
    long start = System.nanoTime();
    long askAgainAfter = 4_000;
    boolean closed = hdfs.recoverLease(file(name));
    while (!closed) {
      long waited = Duration.ofNanos(System.nanoTime() - start).toMillis();
      if (waited > FENCE_PATIENCE.toMillis()) {
        throw new IOException(
            "HDFS could not close " + locate(name) + " in " + waited / 1000 + " s");
      }
      pause(Math.min(1_000, 20 + waited / 50));
      if (waited >= askAgainAfter) {
        askAgainAfter += Math.min(2 * askAgainAfter, 60_000);
        closed = hdfs.recoverLease(file(name));
      } else {
        closed = hdfs.isFileClosed(file(name));
      }
    }
  }

  /** HDFS cannot sync a closed file; its replicas stand in. */
  @Override
  public void force(String name) {}

  private Path file(String name) {
    // This constructor does not take a colon in the name for a scheme.
    return new Path(path, new Path(null, null, "./" + name));
  }

  private static void pause(long millis) throws InterruptedIOException {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for HDFS to close a file");
    }
  }
}
