package dev.reprise.recovery;

import dev.reprise.proto.FileHeader;
import dev.reprise.proto.Snapshot;
import dev.reprise.state.Snapshots;
import dev.reprise.state.State;
import java.io.IOException;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Snapshots beside the segments. They only save time, but for a trimmed journal's base. */
final class SnapshotFiles {
  private static final Logger LOG = LoggerFactory.getLogger(SnapshotFiles.class);

  private SnapshotFiles() {}

  static void write(Folder folder, FileHeader segment, Snapshot snapshot) throws IOException {
    FileHeader header = segment.toBuilder().setKind(FileHeader.Kind.SNAPSHOT).build();
    folder.publish(
        Listing.snapshot(header.getEpoch(), snapshot.getPosition()),
        file -> {
          file.append(Frames.fileStart(header));
          file.append(Frames.frame(snapshot));
        });
  }

  /** Deletes those before the position, but for the kept ones. */
  static void deleteBefore(Folder folder, Listing listing, long position, Set<Long> kept)
      throws IOException {
    for (var older : listing.snapshots.headMap(position).entrySet()) {
      if (!kept.contains(older.getKey())) {
        folder.delete(older.getValue());
      }
    }
  }

  /** The state in the newest snapshot that can be read, or that from which the journal starts. */
  static State readNewest(Folder folder, Listing listing) throws IOException {
    for (String name :
        listing.snapshots.tailMap(listing.basePosition(), false).descendingMap().values()) {
      try {
        return Snapshots.restore(read(folder, name));
      } catch (IOException e) {
        LOG.warn("Replaying without a snapshot that cannot be read: {}", e.getMessage());
      }
    }
    return readBase(folder, listing);
  }

  /** The state before the journal's first event. */
  static State readBase(Folder folder, Listing listing) throws IOException {
    String name = listing.base();
    if (name == null) {
      return new State();
    }
    Snapshot snapshot = read(folder, name);
    if (snapshot.getPosition() != listing.basePosition()) {
      throw new HistoryException(
          folder.locate(name), 0, "it holds the state after event " + snapshot.getPosition());
    }
    return Snapshots.restore(snapshot);
  }

  static Snapshot read(Folder folder, String name) throws IOException {
    try (FrameReader reader = new FrameReader(folder, name)) {
      FileHeader header = reader.header();
      if (header != null && header.getKind() != FileHeader.Kind.SNAPSHOT) {
        throw reader.fault("this is not a snapshot");
      }
      Snapshot snapshot = header == null ? null : reader.next(Snapshot.parser());
      if (snapshot == null) {
        throw reader.fault("it ends early");
      }
      return snapshot;
    }
  }
}
