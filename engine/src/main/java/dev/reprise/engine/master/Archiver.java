package dev.reprise.engine.master;

import dev.reprise.events.EventCursor;
import dev.reprise.proto.Command;
import dev.reprise.proto.Event;
import dev.reprise.proto.RecordArchive;
import dev.reprise.recovery.Excerpt;
import java.io.IOException;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Leaves a finished job's own history where the job asked for it. */
record Archiver(EventFeed feed, Master.Folders folders) {
  private static final Logger LOG = LoggerFactory.getLogger(Archiver.class);

  /** A history that cannot be written is reported, but does not change the job's result. */
  Command archive(MasterLoop.FinishedJob job) {
    RecordArchive.Builder record = RecordArchive.newBuilder().setJob(job.id());
    if (!job.historyFolder().isEmpty()) {
      try {
        record.setFile(write(job));
      } catch (IOException | RuntimeException e) {
        LOG.debug("Could not write the history of {} to {}", job.id(), job.historyFolder(), e);
        record.setError(
            "could not write it to "
                + job.historyFolder()
                + ": "
                + e.toString().lines().findFirst().orElse(""));
      }
    }
    return Command.newBuilder().setRecordArchive(record).build();
  }

  private String write(MasterLoop.FinishedJob job) throws IOException {
    Stream<Event> stream =
        feed.after(job.masterPosition() - 1)
            .take(1)
            .concatWith(
                feed.after(job.submitPosition() - 1)
                    .takeUntil(event -> event.getPosition() >= job.lastPosition()))
            .toStream();
    try (EventCursor cursor = EventCursor.of(stream)) {
      return Excerpt.write(folders.open(job.historyFolder()), job.id(), cursor);
    }
  }
}
