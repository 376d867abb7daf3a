package dev.reprise.recovery;

import static java.util.Objects.requireNonNull;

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

  private static final long UNCUT = Long.MAX_VALUE;

  private final Folder folder;
  private final List<Part> parts;
  private final long after;
  private int current = -1;
  private @Nullable FrameReader reader;
  private Iterator<Event> batch = Collections.emptyIterator();
  private long position;

  private History(Folder folder, List<Part> parts, long after) {
    this.folder = folder;
    this.parts = parts;
    this.after = after;
  }

  /** The journal in a folder. Reading changes nothing, so its master may be running. */
  public static History ofJournal(Folder folder, long after) throws IOException {
    return ofJournal(folder, new Listing(folder), after);
  }

  /** Whether a journal has been begun in the folder. */
  public static boolean isJournal(Folder folder) throws IOException {
    return new Listing(folder).lastSegment() > 0;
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
    Deque<Part> chain = new ArrayDeque<>();
    for (long number = last; number > 0; ) {
      String name = Listing.segment(number);
      FileHeader header = headerOf(folder, name);
      Part next = chain.peekFirst();
      if (header == null && next == null) {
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
    return new History(folder, List.copyOf(chain), after);
  }

  private static @Nullable FileHeader headerOf(Folder folder, String name) throws IOException {
    try (FrameReader reader = new FrameReader(folder, name)) {
      return reader.header();
    }
  }

  /** Whether reading has run into the end. */
  public boolean isExhausted() {
    return current == parts.size();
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
    while (batch.hasNext() || nextBatch()) {
      Event event = batch.next();
      FrameReader from = requireNonNull(reader);
      boolean hasGaps = parts.get(current).header().getKind() == FileHeader.Kind.EXCERPT;
      if (hasGaps ? event.getPosition() <= position : event.getPosition() != position + 1) {
        throw from.fault("event " + event.getPosition() + " follows event " + position);
      }
      if (event.getKindCase() == Event.KindCase.KIND_NOT_SET) {
        throw from.fault(
            "event " + event.getPosition() + " is of a kind that this Reprise does not know");
      }
      position = event.getPosition();
      if (position > after) {
        return event;
      }
    }
    return null;
  }

  private boolean nextBatch() throws IOException {
    while (current < parts.size()) {
      if (reader != null && position != parts.get(current).cut()) {
        Batch next = reader.next(Batch.parser());
        if (next != null) {
          batch = next.getEventsList().iterator();
          if (batch.hasNext()) {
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
        Part part = parts.get(current);
        reader = new FrameReader(folder, part.name());
        reader.header();
        position = part.header().getPosition();
      }
    }
    return false;
  }

  @Override
  public void close() throws IOException {
    if (reader != null) {
      reader.close();
      reader = null;
    }
  }
}
