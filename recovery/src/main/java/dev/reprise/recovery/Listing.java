package dev.reprise.recovery;

import java.io.IOException;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files of a journal's folder, by kind and number. */
final class Listing {
  private static final Pattern SEGMENT = Pattern.compile("(\\d{1,18})\\.segment");
  private static final Pattern ADDRESS = Pattern.compile("(\\d{1,18})\\.address");
  private static final Pattern SNAPSHOT = Pattern.compile("\\d{1,18}-(\\d{1,18})\\.snapshot");

  private final NavigableMap<Long, String> segments;

  /** By epoch. */
  final NavigableMap<Long, String> addresses;

  /** By position. */
  final NavigableMap<Long, String> snapshots;

  private final Folder folder;

  Listing(Folder folder) throws IOException {
    this.folder = folder;
    List<String> names = folder.list();
    segments = numbered(names, SEGMENT);
    addresses = numbered(names, ADDRESS);
    snapshots = numbered(names, SNAPSHOT);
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

  /**
   * The number of the last segment, or zero if there is none.
   *
   * @throws HistoryException if the other files show that a segment is missing
   */
  long lastSegment() throws HistoryException {
    long last = segments.isEmpty() ? 0 : segments.lastKey();
    long known = Math.max(last, addresses.isEmpty() ? 0 : addresses.lastKey());
    for (long number = 1; number <= known; number++) {
      if (!segments.containsKey(number)) {
        throw missing(folder, number);
      }
    }
    return last;
  }

  static HistoryException missing(Folder folder, long segment) {
    return new HistoryException(folder.locate(segment(segment)), 0, "this segment is missing");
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
