package dev.reprise.recovery;

import dev.reprise.events.EventCursor;
import dev.reprise.proto.Event;
import dev.reprise.proto.FileHeader;
import dev.reprise.state.Events;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** Writes one job's history as a file that stands alone. */
public final class Excerpt {
  private static final int BUFFER_BYTES = 1 << 20;
  private static final int FULL_BATCH_BYTES = 1 << 20;

  /** A batch is about this fraction of those before it, so a file that is cut loses little. */
  private static final int GROWTH_DIVISOR = 16;

  /** Fewer repeat too little to gain from it. */
  private static final int FEWEST_TO_PACK = 64;

  private final String job;
  private final Set<String> pools = new HashSet<>();
  private final Set<String> workers = new HashSet<>();
  private boolean submitted;

  private Excerpt(String job) {
    this.job = job;
  }

  public static String fileName(String job) {
    return job + ".events";
  }

  /**
   * Keeps the job's events up to its end, with those of the masters and of its pools' workers.
   *
   * @return where the file is
   */
  public static String write(Folder folder, String job, EventCursor events) throws IOException {
    folder.make();
    // Under a name of its own first, since several clients may be writing the same history.
    String own = "." + UUID.randomUUID();
    folder.publish(fileName(job), own, file -> new Excerpt(job).copy(events, file));
    return folder.locate(fileName(job));
  }

  private void copy(EventCursor events, Folder.Appender file) throws IOException {
    ByteArrayOutputStream buffer = new ByteArrayOutputStream();
    buffer.write(
        Frames.fileStart(FileHeader.newBuilder().setKind(FileHeader.Kind.EXCERPT).build()));
    List<Event> batch = new ArrayList<>();
    long batchBytes = 0;
    long earlierBytes = 0;
    long time = 0;
    for (Event event = events.next(); event != null; event = events.next()) {
      if (!keeps(event)) {
        continue;
      }
      // The events of one decision have one time.
      if (batchBytes >= FULL_BATCH_BYTES
          || (batchBytes > earlierBytes / GROWTH_DIVISOR && event.getTime() != time)) {
        buffer.write(frameOf(batch));
        batch.clear();
        earlierBytes += batchBytes;
        batchBytes = 0;
      }
      if (buffer.size() >= BUFFER_BYTES) {
        file.append(buffer.toByteArray());
        buffer.reset();
      }
      batch.add(event);
      batchBytes += event.getSerializedSize();
      time = event.getTime();
      if (event.hasJobFinished()) {
        break;
      }
    }
    buffer.write(frameOf(batch));
    file.append(buffer.toByteArray());
  }

  private static byte[] frameOf(List<Event> batch) throws IOException {
    return batch.size() < FEWEST_TO_PACK ? Frames.batch(batch) : Frames.packedBatch(batch);
  }

  private boolean keeps(Event event) {
    if (Events.jobOf(event).equals(job)) {
      if (event.hasJobSubmitted()) {
        submitted = true;
        event.getJobSubmitted().getSpec().getPoolsList().forEach(pool -> pools.add(pool.getName()));
      }
      return true;
    }
    String worker = Events.workerOf(event);
    String pool = Events.poolOf(event);
    if (submitted ? pools.contains(pool) : !pool.isEmpty()) {
      workers.add(worker);
    }
    if (event.hasWorkerLost()) {
      return workers.remove(worker);
    }
    return event.hasMasterStarted() || (submitted && event.hasTicked()) || workers.contains(worker);
  }
}
