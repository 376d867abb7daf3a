package dev.reprise.mapreduce.shuffle;

import dev.reprise.proto.Input;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** One reducer's part of several map outputs on one node, read in the order asked for. */
interface Segments extends Closeable {
  /** The bytes of one part, which are good until the next is asked for. */
  record Segment(
      InputStream bytes, long storedLength, long rawLength, @Nullable IndexEntry onThisNode) {}

  Segment next(Input input) throws IOException;
}
