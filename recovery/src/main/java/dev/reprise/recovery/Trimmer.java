package dev.reprise.recovery;

import static java.util.Objects.requireNonNull;

import dev.reprise.proto.JobSnapshot;
import dev.reprise.proto.Snapshot;
import java.io.IOException;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Drops the part of a session's journal that no job needs. A master may freeze or die between any
 * two steps: all that it drops is as useless to its successors as to itself.
 */
final class Trimmer {
  private static final Pattern DRAFT = Pattern.compile("\\.(\\d{1,18})[-.].*\\.part");

  private Trimmer() {}

  /**
   * Moves the base as far as it may go, and deletes what lies before it.
   *
   * @param newest the snapshot that has just been written
   * @return the position of the base
   */
  static long trim(Folder folder, long epoch, Snapshot newest) throws IOException {
    Listing listing = new Listing(folder);
    NavigableSet<Long> starts = startsOf(newest, listing);
    SnapshotFiles.deleteBefore(folder, listing, newest.getPosition(), starts);
    if (starts.first() > listing.basePosition()) {
      makeBase(folder, listing, starts.first());
    }
    return deleteBeforeBase(folder, epoch);
  }

  /**
   * The last snapshot before each job that is still in hand, any of which may become the base. And
   * the one before the newest, so that a reader who is only just behind loses nothing.
   */
  private static NavigableSet<Long> startsOf(Snapshot newest, Listing listing) {
    NavigableSet<Long> starts = new TreeSet<>();
    Stream.concat(
            newest.getJobsList().stream()
                .filter(job -> !job.getReleased())
                .map(JobSnapshot::getSubmitPosition),
            Stream.of(newest.getPosition()))
        .map(needed -> Objects.requireNonNullElse(listing.snapshots.lowerKey(needed), 0L))
        .forEach(starts::add);
    return starts;
  }

  private static void makeBase(Folder folder, Listing listing, long position) throws IOException {
    String name = requireNonNull(listing.snapshots.get(position));
    try {
      // It is about to be the only record of all before it.
      SnapshotFiles.read(folder, name);
    } catch (HistoryException e) {
      folder.delete(name);
      throw e;
    }
    try (History rest = History.ofJournal(folder, listing, position)) {
      folder.rename(name, Listing.base(rest.firstPart().segment(), position));
    }
  }

  private static long deleteBeforeBase(Folder folder, long epoch) throws IOException {
    Listing listing = new Listing(folder);
    // In rising order, which a frozen master's look for a successor relies on.
    for (String segment : listing.segments.headMap(listing.firstSegment()).values()) {
      folder.delete(segment);
    }
    for (String base : listing.bases.headMap(listing.firstSegment()).values()) {
      folder.delete(base);
    }
    for (String address : listing.addresses.headMap(Listing.highest(listing.addresses)).values()) {
      folder.delete(address);
    }
    for (String name : listing.names) {
      Matcher draft = DRAFT.matcher(name);
      if (draft.matches() && Long.parseLong(draft.group(1)) < epoch) {
        folder.delete(name);
      }
    }
    return listing.basePosition();
  }
}
