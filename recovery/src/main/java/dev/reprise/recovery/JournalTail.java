package dev.reprise.recovery;

import dev.reprise.state.State;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The state of a journal that another master writes, kept up to date so that taking over needs
 * little replay. It fences nobody and changes no file. For one thread at a time.
 */
public final class JournalTail {
  private final Folder folder;
  private @Nullable State state;
  private History.@Nullable Mark mark;
  private History.@Nullable Part lastPart;
  private long snapshotPosition;

  public JournalTail(Folder folder) {
    this.folder = folder;
  }

  /** Reads what is new. The result is good until the next call. */
  public State catchUp() throws IOException {
    return Listing.read(folder, this::catchUp);
  }

  State catchUp(Listing listing) throws IOException {
    State known = state;
    if (known != null) {
      try {
        replay(known, listing);
        snapshotPosition = Math.max(listing.basePosition(), Listing.highest(listing.snapshots));
        return known;
      } catch (IOException e) {
        // What was read has been dropped, or made void by a later segment. No event can be undone.
        LoggerFactory.getLogger(JournalTail.class).debug("Starting over from a snapshot", e);
      }
    }
    mark = null;
    State restored = SnapshotFiles.readNewest(folder, listing);
    snapshotPosition = restored.position();
    replay(restored, listing);
    return restored;
  }

  private void replay(State onto, Listing listing) throws IOException {
    state = null;
    try (History history =
        mark == null
            ? History.ofJournal(folder, listing, onto.position())
            : History.resume(folder, listing, mark)) {
      history.replay(onto, Long.MAX_VALUE);
      mark = history.mark();
      lastPart = history.lastPart();
    }
    state = onto;
  }

  Folder folder() {
    return folder;
  }

  /** The last segment that counted at the last reading, if there was one. */
  History.@Nullable Part lastPart() {
    return lastPart;
  }

  long snapshotPosition() {
    return snapshotPosition;
  }

  /** Leaves the state to a master, which changes it. */
  void forget() {
    state = null;
  }
}
