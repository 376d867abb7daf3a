package dev.reprise.recovery;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The files of a journal's folder, by kind and number. */
final class Listing {
  /** Reads files that a listing names. */
  interface Reader<T> {
    T read(Listing listing) throws IOException;
  }

  private static final Pattern SEGMENT = Pattern.compile("(\\d{1,18})\\.segment");
  private static final Pattern ADDRESS = Pattern.compile("(\\d{1,18})\\.address");
  private static final Pattern SNAPSHOT = Pattern.compile("\\d{1,18}-(\\d{1,18})\\.snapshot");
  private static final Pattern BASE = Pattern.compile("(\\d{1,18})-\\d{1,18}\\.base");

  final List<String> names;

  final NavigableMap<Long, String> segments;

  /** By epoch. */
  final NavigableMap<Long, String> addresses;

  /** By position. */
  final NavigableMap<Long, String> snapshots;

  /** By the segment that follows each. Only the last counts. */
  final NavigableMap<Long, String> bases;

  private final Folder folder;

  Listing(Folder folder) throws IOException {
    this.folder = folder;
    names = folder.list();
    segments = numbered(names, SEGMENT);
    addresses = numbered(names, ADDRESS);
    snapshots = numbered(names, SNAPSHOT);
    bases = numbered(names, BASE);
  }

  /** Begins again if the reader fails and files have gone meanwhile, as they do in a session. */
  static <T> T read(Folder folder, Reader<T> reader) throws IOException {
    for (Listing listing = new Listing(folder); ; ) {
      try {
        return reader.read(listing);
      } catch (IOException e) {
        Listing later = new Listing(folder);
        if (Set.copyOf(later.names).containsAll(listing.names)
            && later.bases.equals(listing.bases)) {
          throw e;
        }
        listing = later;
      }
    }
  }

  static String segment(long number) {
    return padded(number) + ".segment";
  }

  static String address(long epoch) {
    return padded(epoch) + ".address";
  }

  static String snapshot(long epoch, long position) {
    return padded(epoch) + "-" + position + ".snapshot";
  }

  static String base(long segment, long position) {
    return padded(segment) + "-" + position + ".base";
  }

  /** The snapshot that stands for the dropped segments, if any have been dropped. */
  @Nullable String base() {
    Map.Entry<Long, String> last = bases.lastEntry();
    return last == null ? null : last.getValue();
  }

  /** The position of the last event that has been dropped, or zero. */
  long basePosition() {
    String name = base();
    return name == null
        ? 0
        : Long.parseLong(name.substring(name.indexOf('-') + 1, name.indexOf('.')));
  }

  /** The lowest number that has not been dropped. */
  long firstSegment() {
    return bases.isEmpty() ? 1 : bases.lastKey();
  }

  /**
   * The number of the last segment, or zero if there is none.
   *
   * @throws HistoryException if the other files show that a segment is missing
   */
  long lastSegment() throws HistoryException {
    long last = highest(segments);
    long known = Math.max(last, Math.max(highest(addresses), highest(bases)));
    if (bases.isEmpty() && last > 0 && segments.firstKey() > 2) {
      throw new HistoryException(
          folder.locate(segment(1)),
          0,
          "this segment is missing, or else the file " + padded(segments.firstKey()) + "-*.base");
    }
    for (long number = firstSegment(); number <= known; number++) {
      if (!segments.containsKey(number)) {
        throw missing(folder, number);
      }
    }
    return last;
  }

  static HistoryException missing(Folder folder, long segment) {
    return new HistoryException(folder.locate(segment(segment)), 0, "this segment is missing");
  }

  static long highest(NavigableMap<Long, String> files) {
    return files.isEmpty() ? 0 : files.lastKey();
  }

  private static String padded(long number) {
    String digits = Long.toString(number);
    return "0".repeat(Math.max(0, 8 - digits.length())) + digits;
  }

  private static NavigableMap<Long, String> numbered(List<String> names, Pattern kind) {
    NavigableMap<Long, String> found = new TreeMap<>();
    for (String name : names) {
      Matcher matcher = kind.matcher(name);
      if (matcher.matches()) {
        found.put(Long.parseLong(matcher.group(1)), name);
      }
    }
    return found;
  }
}
