package dev.reprise.recovery;

import dev.reprise.proto.Event;
import dev.reprise.proto.FileHeader;
import dev.reprise.proto.Snapshot;
import dev.reprise.state.State;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The writing end of the history, held by the one master that leads. Whoever fences segment n and
 * creates segment n + 1 leads, and that number is its epoch. For one thread at a time.
 */
public final class Journal implements Closeable {
  /** A journal just taken over, and the state that it held. */
  public record Recovered(Journal journal, State state, long snapshotPosition) {}

  private static final Logger LOG = LoggerFactory.getLogger(Journal.class);
  private static final long SEGMENT_BYTES = 64 << 20;
  private static final int MAX_WRITE_TRIES = 3;

  private final Folder folder;
  private final long epoch;
  private String id;
  private Folder.Appender file;
  private FileHeader header;
  private long segment;
  private long segmentBytes;
  private long position;
  private volatile long base;

  private Journal(Folder folder, long epoch, String id, Folder.Appender file) {
    this.folder = folder;
    this.epoch = epoch;
    this.id = id;
    this.file = file;
    this.segment = epoch;
    this.header = FileHeader.getDefaultInstance();
  }

  /**
   * Fences the last master out and replays what it left, from the newest snapshot.
   *
   * @param newId names the journal if the folder holds none yet
   * @throws FencedException if another master got there first
   */
  public static Recovered takeOver(Folder folder, String newId) throws IOException {
    return takeOver(new JournalTail(folder), newId);
  }

  /** Likewise, but replays only what the tail has not read. */
  public static Recovered takeOver(JournalTail tail, String newId) throws IOException {
    Folder folder = tail.folder();
    long last = Listing.read(folder, Listing::lastSegment);
    if (last > 0) {
      folder.fence(Listing.segment(last));
    }
    Folder.Appender file = create(folder, last + 1);
    try {
      // Read only now: whatever the old master appends from here on, it cannot acknowledge.
      Journal journal = new Journal(folder, last + 1, newId, file);
      State state =
          Listing.read(
              folder,
              listing -> {
                journal.checkNumberIsNew(listing);
                return tail.catchUp(listing);
              });
      History.Part previous = tail.lastPart();
      journal.id = previous == null ? newId : previous.header().getJournalId();
      journal.begin(previous == null ? 0 : previous.segment(), state.position());
      return new Recovered(journal, state, tail.snapshotPosition());
    } catch (IOException | RuntimeException e) {
      abandon(file);
      throw e;
    } finally {
      tail.forget();
    }
  }

  /** The state that the folder holds now. This fences nobody and changes nothing. */
  public static State peek(Folder folder) throws IOException {
    return new JournalTail(folder).catchUp();
  }

  public long epoch() {
    return epoch;
  }

  public String id() {
    return id;
  }

  public Folder folder() {
    return folder;
  }

  /**
   * Stores the events as one batch. After a write error it goes on in a new segment.
   *
   * @param sync whether they must survive a power cut, and not only this process
   * @throws IOException if they may not be stored; the journal is then of no more use
   */
  public void append(List<Event> events, boolean sync) throws IOException {
    byte[] batch = Frames.batch(events);
    long last = events.get(events.size() - 1).getPosition();
    for (int tries = 1; ; tries++) {
      try {
        if (segmentBytes >= SEGMENT_BYTES) {
          roll();
        }
        file.append(batch);
        segmentBytes += batch.length;
        if (sync) {
          file.sync();
        }
        checkStillLeading();
        position = last;
        return;
      } catch (FencedException e) {
        throw e;
      } catch (IOException e) {
        if (tries == MAX_WRITE_TRIES) {
          throw cannotWrite(e);
        }
        moveOn(e);
      }
    }
  }

  /** The position of the last event that has been dropped, or zero. For any thread. */
  public long base() {
    return base;
  }

  /**
   * Starts a new segment, and saves beside it the state after the last event appended.
   *
   * @param trims whether to drop the segments that no job in hand needs, as a session does
   */
  public void snapshot(Snapshot snapshot, boolean trims) throws IOException {
    try {
      roll();
    } catch (FencedException e) {
      throw e;
    } catch (IOException e) {
      moveOn(e);
    }
    try {
      SnapshotFiles.write(folder, header, snapshot);
      if (trims) {
        base = Trimmer.trim(folder, epoch, snapshot);
      } else {
        SnapshotFiles.deleteBefore(folder, new Listing(folder), snapshot.getPosition(), Set.of());
      }
    } catch (IOException e) {
      LOG.warn("Could not write a snapshot, or drop what it replaces: {}", e.toString());
    }
  }

  private void roll() throws IOException {
    file.sync();
    file.close();
    claimNext();
    begin(segment - 1, position);
  }

  private void claimNext() throws IOException {
    file = create(folder, segment + 1);
    segment++;
    checkNumberIsNew(new Listing(folder));
  }

  /**
   * A master that was frozen for long can create a segment that its successors have used and
   * dropped. The base is moved before they do, so a listing made after the creation tells.
   */
  private void checkNumberIsNew(Listing listing) throws FencedException {
    if (segment < listing.firstSegment()) {
      throw new FencedException(folder);
    }
    base = listing.basePosition();
  }

  /** Fences our own segment, reads back what landed in it, and starts the next. */
  private void moveOn(IOException cause) throws IOException {
    try {
      checkNoSuccessor();
      LOG.warn(
          "Could not write to {}; going on in a new segment: {}",
          folder.locate(Listing.segment(segment)),
          cause.toString());
      folder.fence(Listing.segment(segment));
      abandon(file);
      claimNext();
      long landed = header.getPosition();
      History.Part previous;
      try (History history = History.ofJournal(folder, landed)) {
        for (Event event = history.next(); event != null; event = history.next()) {
          landed = event.getPosition();
        }
        previous = history.lastPart();
      }
      if (previous == null || landed < position) {
        throw new IOException("events after " + landed + " were written, but are gone");
      }
      // A batch that landed before its write failed is left void and written again: after a failed
      // sync, the cache may show bytes that will never reach the disk.
      begin(previous.segment(), position);
    } catch (FencedException e) {
      throw e;
    } catch (IOException e) {
      cause.addSuppressed(e);
      throw cannotWrite(cause);
    }
  }

  private void begin(long previousSegment, long after) throws IOException {
    if (previousSegment >= segment) {
      throw new FencedException(folder);
    }
    try {
      if (previousSegment > 0) {
        folder.force(Listing.segment(previousSegment));
      }
    } catch (NoSuchFileException e) {
      checkNoSuccessor();
      throw e;
    }
    FileHeader next =
        FileHeader.newBuilder()
            .setJournalId(id)
            .setEpoch(epoch)
            .setPosition(after)
            .setPreviousSegment(previousSegment)
            .build();
    file.append(Frames.fileStart(next));
    file.sync();
    checkStillLeading();
    header = next;
    position = after;
    segmentBytes = 0;
  }

  /** Where a successor cannot make our writes fail, each is followed by a look for one. */
  private void checkStillLeading() throws IOException {
    if (!folder.canFence() && (folder.exists(Listing.segment(segment + 1)) || !isSegmentOurs())) {
      throw new FencedException(folder);
    }
  }

  /**
   * A successor drops our segment before its own. Another late master may then create the name
   * again, but never writes to it.
   */
  private boolean isSegmentOurs() throws IOException {
    try (InputStream in = folder.read(Listing.segment(segment))) {
      return in.read() >= 0;
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  /** Our own segment is gone when a successor has finished and cleaned up. */
  private void checkNoSuccessor() throws IOException {
    if (folder.exists(Listing.segment(segment + 1)) || !folder.exists(Listing.segment(segment))) {
      throw new FencedException(folder);
    }
  }

  private static Folder.Appender create(Folder folder, long segment) throws IOException {
    try {
      return folder.create(Listing.segment(segment));
    } catch (FileAlreadyExistsException e) {
      throw (IOException) new FencedException(folder).initCause(e);
    }
  }

  private IOException cannotWrite(IOException cause) {
    return new IOException(
        "cannot write the journal in " + folder.locate("") + ": " + cause.getMessage(), cause);
  }

  private static void abandon(Folder.Appender file) {
    try {
      file.close();
    } catch (IOException e) {
      LOG.debug("A segment that is no longer used could not be closed", e);
    }
  }

  @Override
  public void close() {
    abandon(file);
  }
}
