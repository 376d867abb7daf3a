package dev.reprise.bench.workload;

import java.util.Arrays;
import java.util.Random;

/** Text in which the word of rank n is 1/n as frequent as the first. The seed fixes every byte. */
final class ZipfText {
  private static final int VOCABULARY = 100_000;
  private static final int WORDS_PER_LINE = 12;
  private static final int LETTERS = 26;

  /** Skips the words of one to three letters, which brings the mean length near that of prose. */
  private static final int FIRST_WORD = LETTERS * LETTERS * LETTERS;

  private final double[] cumulativeWeights = new double[VOCABULARY];
  // Random's algorithm is part of its specification, so every JDK makes the same text.
  private final Random random;

  ZipfText(long seed) {
    random = new Random(seed);
    double total = 0;
    for (int rank = 0; rank < VOCABULARY; rank++) {
      total += 1.0 / (rank + 1);
      cumulativeWeights[rank] = total;
    }
  }

  /** The next text, of exactly that length; its last word may be cut short. */
  String next(int length) {
    StringBuilder text = new StringBuilder();
    for (int words = 1; text.length() < length; words++) {
      appendWord(text, nextRank());
      text.append(words % WORDS_PER_LINE == 0 ? '\n' : ' ');
    }
    return text.substring(0, length - 1) + "\n";
  }

  private int nextRank() {
    double point = random.nextDouble() * cumulativeWeights[VOCABULARY - 1];
    int found = Arrays.binarySearch(cumulativeWeights, point);
    return found >= 0 ? found : -found - 1;
  }

  private static void appendWord(StringBuilder text, int rank) {
    for (int rest = FIRST_WORD + rank; rest > 0; rest /= LETTERS) {
      text.append((char) ('a' + rest % LETTERS));
    }
  }
}
