package dev.reprise.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.events.EventCursor;
import dev.reprise.proto.Batch;
import dev.reprise.proto.Event;
import dev.reprise.state.Events;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;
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
 * The master's local view of the journal in RocksDB: events by position and by job, off the heap.
 * It is written after the journal and can be thrown away, so it keeps no log of its own. Events lie
 * in pages, each under the position of its last, since a key for each event would cost more than
 * deciding it.
 */
public final class EventStore implements AutoCloseable {
  private static final byte EVENT = 'e';
  private static final byte BY_JOB = 'j';
  private static final byte[] JOURNAL_ID = {'i'};
  private static final byte[] START = {'s'};
  private static final byte[] END = {'t'};
  private static final String LAYOUT = "pages of ";

  private final Options options;
  private final WriteOptions writeOptions;
  private final RocksDB db;
  private boolean closed;
  private long start;
  private long end;
  private long trimmed;

  private EventStore(Path path) throws IOException {
    options =
        new Options()
            .setCreateIfMissing(true)
            .setWriteBufferSize(16 << 20)
            .setKeepLogFileNum(1)
            // Or its own records would grow with each trimming.
            .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
            .setStatsDumpPeriodSec(0)
            .setMaxManifestFileSize(32 << 10)
            .setAllowFAllocate(false);
    try {
      db = RocksDB.open(options, path.toString());
    } catch (RocksDBException e) {
      options.close();
      throw new IOException(e);
    }
    writeOptions = new WriteOptions().setDisableWAL(true);
  }

  /**
   * Opens the store if it matches the journal. Otherwise discards it, and starts an empty one after
   * the position of the last snapshot.
   *
   * @param recoveredPosition where the journal ended when this master took it over
   */
  public static EventStore open(
      Path folder, Journal journal, long snapshotPosition, long recoveredPosition)
      throws IOException {
    new LocalFolder(folder).make();
    // Unpacked here, because a killed process would leave its copy in the temporary folder for
    // good.
    NativeLibraryLoader.getInstance().loadLibrary(folder.toString());
    Path path = folder.resolve("db");
    EventStore found =
        Files.isDirectory(path) ? openIfMatching(path, journal, recoveredPosition) : null;
    if (found != null) {
      return found;
    }
    new LocalFolder(path).deleteAll();
    EventStore store = new EventStore(path);
    store.start = snapshotPosition;
    store.end = snapshotPosition;
    store.write(
        batch -> {
          batch.put(JOURNAL_ID, (LAYOUT + journal.id()).getBytes(UTF_8));
          batch.put(START, key(START, snapshotPosition));
        });
    return store;
  }

  private static @Nullable EventStore openIfMatching(
      Path path, Journal journal, long recoveredPosition) {
    EventStore store = null;
    try {
      store = new EventStore(path);
      if (store.matches(journal, recoveredPosition)) {
        return store;
      }
    } catch (IOException | RocksDBException e) {
      LoggerFactory.getLogger(EventStore.class)
          .warn("Rebuilding the store in {}: {}", path, e.toString());
    }
    if (store != null) {
      store.close();
    }
    return null;
  }

  /** After a power cut the store can be ahead, or hold events that another master has replaced. */
  private boolean matches(Journal journal, long recoveredPosition)
      throws IOException, RocksDBException {
    byte[] endKey = db.get(END);
    if (endKey == null
        || !Arrays.equals(db.get(JOURNAL_ID), (LAYOUT + journal.id()).getBytes(UTF_8))) {
      return false;
    }
    start = positionIn(db.get(START));
    end = positionIn(endKey);
    if (end > recoveredPosition || end <= journal.base()) {
      return false;
    }
    try (History history = History.ofJournal(journal.folder(), end - 1)) {
      Batch page = Batch.parseFrom(db.get(endKey));
      return page.getEvents(page.getEventsCount() - 1).equals(history.next());
    }
  }

  /** The position of the last event stored. */
  public synchronized long end() {
    return end;
  }

  /** Whether it holds every event after the first position up to the second. */
  public synchronized boolean covers(long after, long last) {
    return !closed && start <= after && last <= end;
  }

  /** Adds the events that follow {@link #end}. */
  public synchronized void append(List<Event> events) throws IOException {
    long last = events.get(events.size() - 1).getPosition();
    write(
        batch -> {
          batch.put(eventKey(last), Batch.newBuilder().addAllEvents(events).build().toByteArray());
          for (String job :
              events.stream().map(Events::jobOf).filter(id -> !id.isEmpty()).distinct().toList()) {
            batch.put(key(jobPrefix(job), last), new byte[0]);
          }

          batch.put(END, eventKey(last));
        });
    end = last;
  }

  /** Drops the events up to the position, and frees their disk space. For the appending thread. */
  public void dropUpTo(long base) throws IOException {
    synchronized (this) {
      if (base <= start) {
        return;
      }
      write(
          batch -> {
            batch.deleteRange(eventKey(0), eventKey(base + 1));
            dropFromIndex(base, batch);
            batch.put(START, key(START, base));
          });
      start = base;
      trimmed = base;
      end = Math.max(end, base);
    }
    try {
      db.compactRange();
    } catch (RocksDBException e) {
      throw new IOException(e);
    }
  }

  private void dropFromIndex(long base, WriteBatch batch) throws RocksDBException {
    try (RocksIterator keys = db.newIterator()) {
      for (keys.seek(new byte[] {BY_JOB}); keys.isValid() && keys.key()[0] == BY_JOB; ) {
        byte[] prefix = Arrays.copyOf(keys.key(), keys.key().length - Long.BYTES);
        if (positionIn(keys.key()) <= base) {
          batch.deleteRange(key(prefix, 0), key(prefix, base + 1));
        }
        keys.seek(key(prefix, Long.MAX_VALUE));
      }
      keys.status();
    }
  }

  /** The events after a position: of one job, or all of them if the job's id is empty. */
  public EventCursor after(long position, String job) {
    byte[] prefix = job.isEmpty() ? new byte[] {EVENT} : jobPrefix(job);
    return new EventCursor() {
      private final Deque<Event> page = new ArrayDeque<>();
      private long seen = position;

      @Override
      public @Nullable Event next() throws IOException {
        if (page.isEmpty()) {
          readPage(prefix, job, seen, page);
        }
        Event event = page.poll();
        seen = event == null ? seen : event.getPosition();
        return event;
      }

      @Override
      public void close() {}
    };
  }

  /** No iterator outlives this call, so closing the store cannot pull one from under a reader. */
  private synchronized void readPage(byte[] prefix, String job, long after, Deque<Event> page)
      throws IOException {
    checkOpen();
    if (after < trimmed) {
      throw new TrimmedException(after, trimmed);
    }
    try (RocksIterator keys = db.newIterator()) {
      for (keys.seek(key(prefix, after + 1)); keys.isValid() && page.isEmpty(); keys.next()) {
        byte[] key = keys.key();
        if (key.length < prefix.length
            || !Arrays.equals(key, 0, prefix.length, prefix, 0, prefix.length)) {
          break;
        }
        for (Event event :
            Batch.parseFrom(job.isEmpty() ? keys.value() : db.get(eventKey(positionIn(key))))
                .getEventsList()) {
          if (event.getPosition() > after && (job.isEmpty() || Events.jobOf(event).equals(job))) {
            page.add(event);
          }
        }
      }
      keys.status();
    } catch (RocksDBException e) {
      throw new IOException(e);
    }
  }

  private interface Puts {
    void addTo(WriteBatch batch) throws RocksDBException;
  }

  private synchronized void write(Puts puts) throws IOException {
    checkOpen();
    try (WriteBatch batch = new WriteBatch()) {
      puts.addTo(batch);
      db.write(writeOptions, batch);
    } catch (RocksDBException e) {
      throw new IOException(e);
    }
  }

  private void checkOpen() throws IOException {
    if (closed) {
      throw new IOException("the store is closed");
    }
  }

  private static byte[] jobPrefix(String job) {
    return ((char) BY_JOB + job + "/").getBytes(UTF_8);
  }

  private static byte[] eventKey(long position) {
    return key(new byte[] {EVENT}, position);
  }

  private static byte[] key(byte[] prefix, long position) {
    return ByteBuffer.allocate(prefix.length + Long.BYTES).put(prefix).putLong(position).array();
  }

  private static long positionIn(byte[] key) {
    return ByteBuffer.wrap(key).getLong(key.length - Long.BYTES);
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      db.close();
      writeOptions.close();
      options.close();
    }
  }
}
