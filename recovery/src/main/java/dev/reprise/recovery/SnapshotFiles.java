package dev.reprise.recovery;

import dev.reprise.proto.FileHeader;
import dev.reprise.proto.Snapshot;
import dev.reprise.state.Snapshots;
import dev.reprise.state.State;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Snapshots beside the segments. They only save time: the segments alone are the truth. */
final class SnapshotFiles {
  private static final Logger LOG = LoggerFactory.getLogger(SnapshotFiles.class);

  private SnapshotFiles() {}

  /** Writes the snapshot and deletes older ones. A failure is logged and otherwise harmless. */
  static void write(Folder folder, FileHeader segment, Snapshot snapshot) {
    FileHeader header = segment.toBuilder().setKind(FileHeader.Kind.SNAPSHOT).build();
    try {
      folder.publish(
          Listing.snapshot(header.getEpoch(), snapshot.getPosition()),
          file -> {
            file.append(Frames.fileStart(header));
            file.append(Frames.frame(snapshot));
          });
      for (String older : new Listing(folder).snapshots.headMap(snapshot.getPosition()).values()) {
        folder.delete(older);
      }
    } catch (IOException e) {
      LOG.warn("Could not write a snapshot, so a recovery would take longer: {}", e.toString());
    }
  }

  /** The state in the newest snapshot that can be read, or the empty state. */
  static State readNewest(Folder folder, Listing listing) {
    for (String name : listing.snapshots.descendingMap().values()) {
      try (FrameReader reader = new FrameReader(folder, name)) {
        Snapshot snapshot = reader.header() == null ? null : reader.next(Snapshot.parser());
        if (snapshot == null) {
          throw reader.fault("it ends early");
        }
        return Snapshots.restore(snapshot);
      } catch (IOException e) {
        LOG.warn("Replaying without a snapshot that cannot be read: {}", e.getMessage());
      }
    }
    return new State();
  }
}
