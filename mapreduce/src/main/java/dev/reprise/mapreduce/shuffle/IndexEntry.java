package dev.reprise.mapreduce.shuffle;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapreduce.TaskAttemptID;

/** Where one reducer's part of a map's output lies on this node. */
record IndexEntry(Path data, long offset, long rawLength, long storedLength) {
  /** Hadoop parses an id with any text in the place of the cluster's start time. */
  private static final Pattern PLAIN_ID = Pattern.compile("[\\w.-]+");

  /** Reads one record of the index. A wrong offset is caught by the data's own checksum. */
  static IndexEntry read(String[] localDirs, TaskAttemptID map, int partition) throws IOException {
    if (!PLAIN_ID.matcher(map.toString()).matches()) {
      throw new IllegalArgumentException("an attempt's id cannot name a folder");
    }
    String name = "output/" + map + "/file.out";
    byte[] bytes = new byte[MapTask.MAP_OUTPUT_INDEX_RECORD_LENGTH];
    try (RandomAccessFile index = new RandomAccessFile(find(localDirs, name + ".index"), "r")) {
      index.seek((long) partition * bytes.length);
      index.readFully(bytes);
    }
    LongBuffer fields = ByteBuffer.wrap(bytes).asLongBuffer();
    File data = find(localDirs, name);
    IndexEntry entry = new IndexEntry(data.toPath(), fields.get(0), fields.get(1), fields.get(2));
    if (entry.offset < 0
        || entry.storedLength < 0
        || entry.storedLength > data.length() - entry.offset) {
      throw new IOException("the output of " + map + " is not as its index says");
    }
    return entry;
  }

  private static File find(String[] localDirs, String name) throws NoSuchFileException {
    for (String folder : localDirs) {
      File file = new File(folder, name);
      if (file.exists()) {
        return file;
      }
    }
    throw new NoSuchFileException(name, null, "it is in none of " + Arrays.toString(localDirs));
  }
}
