package dev.reprise.recovery.debug;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/** Questions that order makes cheap. */
final class Sorted {
  private Sorted() {}

  /** How many of the first elements pass a test which, once failed, no later one passes. */
  static <T> int countWhile(List<T> list, Predicate<T> test) {
    int low = 0;
    int high = list.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (test.test(list.get(middle))) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Those elements, as a view. */
  static <T> List<T> takeWhile(List<T> list, Predicate<T> test) {
    return list.subList(0, countWhile(list, test));
  }

  /** The lower one of two, so that of two tasks the slow one stands out. Zero for none. */
  static long median(LongStream values) {
    long[] sorted = values.sorted().toArray();
    return sorted.length == 0 ? 0 : sorted[(sorted.length - 1) / 2];
  }
}
