package dev.reprise.bench.workload;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Random;

/**
 * Writes the workloads' inputs into local folders. The seed fixes every byte.
 *
 * @param scale multiplies the numbers of files and of rows
 */
public record Inputs(double scale) {
  private static final long SEED = 1;
  private static final int TINY_BYTES = 10_000;
  private static final int WORDCOUNT_FILES = 200;
  private static final int TEXT_FILE_BYTES = 500_000;
  private static final int TERA_ROWS = 10_000_000;
  private static final int PAIR_FILES = 2;
  private static final int FIRST_NUMBERS = 100_000;

  public static void tiny(Path folder) throws IOException {
    Files.writeString(part(folder, 0), new ZipfText(SEED).next(TINY_BYTES));
  }

  /** The input of {@code wordcount}. */
  public void words(Path folder) throws IOException {
    text(folder, WORDCOUNT_FILES);
  }

  public long teraRows() {
    return scaled(TERA_ROWS);
  }

  void text(Path folder, int files) throws IOException {
    ZipfText text = new ZipfText(SEED);
    for (long file = 0; file < scaled(files); file++) {
      Files.writeString(part(folder, file), text.next(TEXT_FILE_BYTES));
    }
  }

  /** Lines of two numbers, as {@code secondarysort} reads them. */
  void pairs(Path folder, int count) throws IOException {
    Random random = new Random(SEED);
    for (int file = 0; file < PAIR_FILES; file++) {
      try (Writer out = Files.newBufferedWriter(part(folder, file))) {
        for (long line = 0; line < scaled(count / PAIR_FILES); line++) {
          out.write(random.nextInt(FIRST_NUMBERS) + " " + random.nextInt() + "\n");
        }
      }
    }
  }

  long scaled(int size) {
    return Math.max(1, Math.round(size * scale));
  }

  /** Named as outputs are, so that a copy of an input can be checked as one. */
  private static Path part(Path folder, long index) {
    return folder.resolve(String.format(Locale.ROOT, "part-%05d", index));
  }
}
