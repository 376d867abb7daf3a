package dev.reprise.recovery.source;

import dev.reprise.proto.Event;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.ServiceLoader;

/** Reads the histories that another master writes. Formats are found by {@link ServiceLoader}. */
public interface HistoryFormat {
  /** How many bytes {@link #recognises} is shown, unless the file is shorter. */
  int START_BYTES = 32;

  boolean recognises(byte[] start);

  /**
   * The events that Reprise would have recorded, as far as the file tells, with positions from 1.
   *
   * @throws IOException if the file is damaged; one that only ends early is an unfinished job
   */
  List<Event> read(InputStream file) throws IOException;

  /** What such a file cannot tell, in sentences. */
  List<String> limits();
}
