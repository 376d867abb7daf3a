package org.apache.hadoop.mapreduce.jobhistory;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.jspecify.annotations.NullMarked;

/**
 * Hadoop's own writers of history files. It is in Hadoop's package because they are hidden there.
 */
@NullMarked
public final class RepriseHistoryFormat {
  private RepriseHistoryFormat() {}

  public static JobSummary newSummary() {
    return new JobSummary();
  }

  /** Closes the file. */
  public static void write(Stream<HistoryEvent> events, FSDataOutputStream file, boolean asJson)
      throws IOException {
    EventWriter writer =
        new EventWriter(file, asJson ? EventWriter.WriteMode.JSON : EventWriter.WriteMode.BINARY);
    try {
      // Not through an iterator, which would hold all of a flattened stream at once.
      events.forEachOrdered(
          event -> {
            try {
              writer.write(event);
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    writer.close();
  }
}
