package dev.reprise.recovery;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import dev.reprise.proto.StoredJob;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;
import org.slf4j.LoggerFactory;

/**
 * Jobs' attempts, counters and exceptions in RocksDB, off the heap. It can be rebuilt from their
 * histories, so it keeps no log. Safe for any thread, if each job has one at a time.
 */
public final class JobStore implements AutoCloseable {
  private static final int OPEN_FILES = 32;
  private static final int OWN_FILE_BYTES = 256 << 10;

  /** Takes the rows of a scan, and returns false when it has had enough. */
  interface Visitor<T> {
    boolean visit(T row) throws IOException;
  }

  private interface Work<T extends @Nullable Object> {
    T run() throws IOException, RocksDBException;
  }

  private final ReadWriteLock closing = new ReentrantReadWriteLock();
  private final Options options;
  private final RocksDB db;
  private boolean closed;

  private JobStore(Path path) throws IOException {
    options =
        new Options()
            .setCreateIfMissing(true)
            .setWriteBufferSize(8 << 20)
            .setMaxOpenFiles(OPEN_FILES)
            .setAllowFAllocate(false)
            .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
            .setKeepLogFileNum(1)
            .setMaxLogFileSize(OWN_FILE_BYTES)
            .setMaxManifestFileSize(OWN_FILE_BYTES);
    try {
      db = RocksDB.open(options, path.toString());
    } catch (RocksDBException e) {
      options.close();
      throw new IOException(e);
    }
  }

  /** Starts an empty one if the folder holds none that can be read. */
  public static JobStore open(Path folder) throws IOException {
    new LocalFolder(folder).make();
    NativeLibraryLoader.getInstance().loadLibrary(folder.toString());
    Path path = pathIn(folder);
    try {
      return new JobStore(path);
    } catch (IOException e) {
      LoggerFactory.getLogger(JobStore.class)
          .warn("Rebuilding the job store in {}: {}", path, e.toString());
      new LocalFolder(path).deleteAll();
      return new JobStore(path);
    }
  }

  /** What {@link #open} makes in the folder. */
  public static Path pathIn(Path folder) {
    return folder.resolve("jobs");
  }

  /** The ids of the jobs that it holds anything of. */
  public List<String> jobs() throws IOException {
    return whileOpen(
        () -> {
          List<String> jobs = new ArrayList<>();
          try (RocksIterator rows = db.newIterator()) {
            for (rows.seekToFirst(); rows.isValid(); ) {
              JobKeys keys = JobKeys.of(rows.key());
              jobs.add(keys.job());
              rows.seek(keys.afterLast());
            }
            rows.status();
          }
          return jobs;
        });
  }

  /**
   * The job's rows as far as they have been filled. They are dropped first if they are of an
   * earlier job with its id, or of an earlier master's unfinished job: a power cut may have undone
   * those events.
   */
  public JobRows rowsOf(String job, long submitPosition, long submitTime, long epoch)
      throws IOException {
    JobKeys keys = new JobKeys(job);
    StoredJob head = get(keys.head(), StoredJob.parser());
    if (head == null
        || head.getSubmitPosition() != submitPosition
        || head.getSubmitTime() != submitTime
        || (!head.getFinished() && head.getEpoch() != epoch)) {
      drop(job);
      head =
          StoredJob.newBuilder()
              .setSubmitPosition(submitPosition)
              .setSubmitTime(submitTime)
              .setEpoch(epoch)
              .setPosition(submitPosition - 1)
              .build();
    }
    return new JobRows(this, keys, head);
  }

  /** Returns when the job's space is free on the disk. */
  public void drop(String job) throws IOException {
    JobKeys keys = new JobKeys(job);
    if (get(keys.head(), StoredJob.parser()) == null) {
      return;
    }
    whileOpen(
        () -> {
          try (WriteOptions unlogged = unlogged();
              CompactRangeOptions thorough = new CompactRangeOptions()) {
            thorough.setBottommostLevelCompaction(
                CompactRangeOptions.BottommostLevelCompaction.kForceOptimized);
            db.deleteRange(unlogged, keys.first(), keys.afterLast());
            db.compactRange(db.getDefaultColumnFamily(), keys.first(), keys.afterLast(), thorough);
          }
          return true;
        });
  }

  <T> @Nullable T get(ByteString key, Parser<T> parser) throws IOException {
    byte[] value = this.<byte @Nullable []>whileOpen(() -> db.get(key.toByteArray()));
    return value == null ? null : parser.parseFrom(value);
  }

  /** Visits the rows that begin with the prefix and lie after the key, in order. */
  <T> void scan(ByteString prefix, ByteString after, Parser<T> parser, Visitor<T> visitor)
      throws IOException {
    boolean skips = ByteString.unsignedLexicographicalComparator().compare(after, prefix) > 0;
    whileOpen(
        () -> {
          try (RocksIterator rows = db.newIterator()) {
            for (rows.seek((skips ? after : prefix).toByteArray()); rows.isValid(); rows.next()) {
              ByteString key = ByteString.copyFrom(rows.key());
              if (!key.startsWith(prefix)
                  || (!key.equals(after) && !visitor.visit(parser.parseFrom(rows.value())))) {
                break;
              }
            }
            rows.status();
          }
          return true;
        });
  }

  /** All or none. A null deletes its row. */
  void write(Map<ByteString, @Nullable MessageLite> rows) throws IOException {
    whileOpen(
        () -> {
          try (WriteBatch batch = new WriteBatch();
              WriteOptions unlogged = unlogged()) {
            for (Map.Entry<ByteString, @Nullable MessageLite> row : rows.entrySet()) {
              MessageLite value = row.getValue();
              if (value == null) {
                batch.delete(row.getKey().toByteArray());
              } else {
                batch.put(row.getKey().toByteArray(), value.toByteArray());
              }
            }
            db.write(unlogged, batch);
          }
          return true;
        });
  }

  /** Makes what has been written outlast a crash. */
  void flush() throws IOException {
    whileOpen(
        () -> {
          try (FlushOptions waiting = new FlushOptions()) {
            db.flush(waiting.setWaitForFlush(true));
          }
          return true;
        });
  }

  private static WriteOptions unlogged() {
    return new WriteOptions().setDisableWAL(true);
  }

  private <T extends @Nullable Object> T whileOpen(Work<T> work) throws IOException {
    closing.readLock().lock();
    try {
      if (closed) {
        throw new IOException("the job store is closed");
      }
      return work.run();
    } catch (RocksDBException e) {
      throw new IOException(e);
    } finally {
      closing.readLock().unlock();
    }
  }

  @Override
  public void close() {
    closing.writeLock().lock();
    try {
      if (!closed) {
        closed = true;
        db.close();
        options.close();
      }
    } finally {
      closing.writeLock().unlock();
    }
  }
}
