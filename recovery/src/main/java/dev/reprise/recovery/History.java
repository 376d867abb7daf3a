package dev.reprise.recovery;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.reprise.events.EventCursor;
import dev.reprise.proto.Batch;
import dev.reprise.proto.Event;
import dev.reprise.proto.FileHeader;
import dev.reprise.state.State;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A history, open for reading from some position: a journal's segments, or one job's file. */
public final class History implements EventCursor {
  /** A file, with the position after which its content is void. */
  record Part(long segment, String name, FileHeader header, long cut) {}

  /**
   * An event that has been read, and its batch.
   *
   * @param before the position of the last event before the batch
   */
  record Mark(Event event, long segment, long offset, long before) {}

  private static final long UNCUT = Long.MAX_VALUE;

  private final Folder folder;
  private final List<Part> parts;
  private final long after;
  private int current = -1;
  private @Nullable FrameReader reader;
  private Iterator<Event> plain = Collections.emptyIterator();
  private @Nullable EventUnpacker packed;
  private boolean hasGaps;
  private boolean skipsCounters;
  private long position;
  private boolean isJournal;
  private @Nullable State base;
  private @Nullable Event lastRead;
  private long batchSegment;
  private long batchOffset;
  private long beforeBatch;

  private History(Folder folder, List<Part> parts, long after) {
    this.folder = folder;
    this.parts = parts;
    this.after = after;
  }

  /**
   * The journal in a folder. Reading changes nothing, so its master may be running.
   *
   * @throws TrimmedException here or when reading, if a session has dropped the next event
   */
  public static History ofJournal(Folder folder, long after) throws IOException {
    return Listing.read(folder, listing -> ofJournal(folder, listing, after));
  }

  /** All that a journal still holds: the events that follow {@link #startingState}. */
  public static History ofJournal(Folder folder) throws IOException {
    return Listing.read(
        folder,
        listing -> {
          History history = ofJournal(folder, listing, listing.basePosition());
          history.base = SnapshotFiles.readBase(folder, listing);
          return history;
        });
  }

  /**
   * The events after a mark, without reading those before its batch.
   *
   * @throws IOException also if the marked event no longer counts
   */
  static History resume(Folder folder, Listing listing, Mark mark) throws IOException {
    History history = ofJournal(folder, listing, mark.event().getPosition() - 1);
    try {
      if (history.parts.isEmpty() || history.firstPart().segment() != mark.segment()) {
        throw new IOException("event " + mark.event().getPosition() + " has been written again");
      }
      history.current = 0;
      history.open(history.firstPart()).skipTo(mark.offset());
      history.position = mark.before();
      if (!mark.event().equals(history.next())) {
        throw new IOException("event " + mark.event().getPosition() + " is gone");
      }
      return history;
    } catch (IOException e) {
      history.close();
      throw e;
    }
  }

  /** Whether a journal has been begun in the folder. */
  public static boolean isJournal(Folder folder) throws IOException {
    return Listing.read(folder, Listing::lastSegment) > 0;
  }

  /** One file: a job's own history. */
  public static History ofFile(Folder folder, String name) throws IOException {
    FileHeader header = headerOf(folder, name);
    if (header == null) {
      throw new HistoryException(
          folder.locate(name), 0, "this is not a Reprise history: it ends before its header does");
    }
    if (header.getKind() != FileHeader.Kind.EXCERPT) {
      throw new HistoryException(
          folder.locate(name), 0, "this is one part of a journal; name its folder instead");
    }
    return new History(folder, List.of(new Part(0, name, header, UNCUT)), 0);
  }

  /** Follows the segments' headers backwards from the last one that has a header. */
  static History ofJournal(Folder folder, Listing listing, long after) throws IOException {
    long last = listing.lastSegment();
    if (after < listing.basePosition()) {
      throw new TrimmedException(after, listing.basePosition());
    }
    Deque<Part> chain = new ArrayDeque<>();
    for (long number = last; number > 0; ) {
      String name = Listing.segment(number);
      FileHeader header = headerOf(folder, name);
      Part next = chain.peekFirst();
      if (header == null && next == null && !listing.bases.containsKey(number)) {
        number--;
        continue;
      }
      if (header == null) {
        throw new HistoryException(folder.locate(name), 0, "it ends before its header does");
      }
      if (header.getKind() != FileHeader.Kind.SEGMENT
          || header.getPreviousSegment() >= number
          || (next != null && !header.getJournalId().equals(next.header().getJournalId()))) {
        throw new HistoryException(
            folder.locate(name), 0, "it does not belong in this place of the journal");
      }
      chain.addFirst(
          new Part(number, name, header, next == null ? UNCUT : next.header().getPosition()));
      number = header.getPosition() <= after ? 0 : header.getPreviousSegment();
    }
    // A snapshot is written after the header of the segment that starts where it ends.
    long reached = chain.isEmpty() ? 0 : chain.getLast().header().getPosition();
    if (!listing.snapshots.isEmpty() && listing.snapshots.lastKey() > reached) {
      throw Listing.missing(folder, chain.isEmpty() ? 1 : chain.getLast().segment() + 1);
    }
    History history = new History(folder, List.copyOf(chain), after);
    history.isJournal = true;
    return history;
  }

  private static @Nullable FileHeader headerOf(Folder folder, String name) throws IOException {
    try (FrameReader reader = new FrameReader(folder, name)) {
      return reader.header();
    }
  }

  /**
   * Lets events come with their counters empty, where that is quicker. No state depends on them.
   */
  public History skippingCounters() {
    skipsCounters = true;
    return this;
  }

  /** Whether reading has run into the end. */
  public boolean isExhausted() {
    return current == parts.size();
  }

  /** The position after which it reads. Above zero for a journal whose start has been dropped. */
  public long start() {
    return after;
  }

  /**
   * The state after {@link #start}, for one replay: empty, or a trimmed journal's base.
   *
   * @throws IllegalStateException if it was opened at a position, or the state has been taken
   */
  public State startingState() {
    State state = after == 0 ? new State() : base;
    base = null;
    if (state == null) {
      throw new IllegalStateException("the state after event " + after + " is not at hand");
    }
    return state;
  }

  /** Null until an event has been read. */
  @Nullable Mark mark() {
    return lastRead == null ? null : new Mark(lastRead, batchSegment, batchOffset, beforeBatch);
  }

  Part firstPart() {
    return parts.get(0);
  }

  /** The last file that counts, if there is one. */
  @Nullable Part lastPart() {
    return parts.isEmpty() ? null : parts.get(parts.size() - 1);
  }

  /** Applies the events up to and including the one at the position, or to the end. */
  public State replay(State state, long upTo) throws IOException {
    while (state.position() < upTo) {
      Event event = next();
      if (event == null || event.getPosition() > upTo) {
        break;
      }
      try {
        state.apply(event);
      } catch (IllegalStateException e) {
        throw requireNonNull(reader)
            .fault("event " + event.getPosition() + " is impossible: " + e.getMessage());
      }
    }
    return state;
  }

  @Override
  public @Nullable Event next() throws IOException {
    try {
      return nextEvent();
    } catch (IOException e) {
      long reached = Math.max(after, position);
      long dropped = isJournal ? new Listing(folder).basePosition() : 0;
      throw reached < dropped ? new TrimmedException(reached, dropped) : e;
    }
  }

  private @Nullable Event nextEvent() throws IOException {
    while (hasMoreOfBatch() || nextBatch()) {
      FrameReader from = requireNonNull(reader);
      Event event = plain.hasNext() ? plain.next() : unpack(from);
      if (hasGaps ? event.getPosition() <= position : event.getPosition() != position + 1) {
        throw from.fault("event " + event.getPosition() + " follows event " + position);
      }
      if (event.getKindCase() == Event.KindCase.KIND_NOT_SET) {
        throw from.fault(
            "event " + event.getPosition() + " is of a kind that this Reprise does not know");
      }
      position = event.getPosition();
      if (position > after) {
        lastRead = event;
        return event;
      }
    }
    return null;
  }

  private boolean hasMoreOfBatch() throws IOException {
    return plain.hasNext() || (packed != null && packed.hasNext());
  }

  private Event unpack(FrameReader from) throws IOException {
    try {
      return requireNonNull(packed).next();
    } catch (InvalidProtocolBufferException e) {
      throw from.undecodable(e);
    }
  }

  private boolean nextBatch() throws IOException {
    while (current < parts.size()) {
      if (reader != null && position != parts.get(current).cut()) {
        Batch next = reader.next(Batch.parser());
        if (next != null) {
          if (!next.getUnknownFields().isEmpty()) {
            throw reader.fault("a batch is in a form that this Reprise does not know");
          }
          plain = next.getEventsList().iterator();
          packed =
              next.getPacked().isEmpty()
                  ? null
                  : new EventUnpacker(next.getPacked(), skipsCounters);
          if (hasMoreOfBatch()) {
            batchSegment = parts.get(current).segment();
            batchOffset = reader.frameOffset();
            beforeBatch = position;
            return true;
          }
          continue;
        }
        if (parts.get(current).cut() != UNCUT) {
          throw reader.fault(
              "it ends at event "
                  + position
                  + ", but the next segment follows event "
                  + parts.get(current).cut());
        }
      }
      close();
      if (++current < parts.size()) {
        open(parts.get(current));
      }
    }
    return false;
  }

  private FrameReader open(Part part) throws IOException {
    FrameReader opened = new FrameReader(folder, part.name());
    reader = opened;
    opened.header();
    position = part.header().getPosition();
    hasGaps = part.header().getKind() == FileHeader.Kind.EXCERPT;
    return opened;
  }

  @Override
  public void close() throws IOException {
    if (reader != null) {
      reader.close();
      reader = null;
    }
  }
}
