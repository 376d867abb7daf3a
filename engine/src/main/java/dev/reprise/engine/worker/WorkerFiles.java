package dev.reprise.engine.worker;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.reprise.engine.JobFolder;
import dev.reprise.engine.RefusedException;
import dev.reprise.engine.Services;
import dev.reprise.engine.TaskRunner;
import dev.reprise.engine.blob.NodeFiles;
import dev.reprise.engine.client.MasterCall;
import dev.reprise.proto.JobFile;
import dev.reprise.proto.LiveJobs;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A worker's part in its node's files: it fetches blobs from its master, and sweeps when jobs end.
 */
public final class WorkerFiles {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerFiles.class);
  private static final Duration EVICTION_INTERVAL = Duration.ofSeconds(30);
  private static final long REDIAL_MILLIS = 100;

  private final NodeFiles files;
  private final byte[] secret;
  private final NodeFiles.Leftovers leftovers;
  private final ScheduledExecutorService sweeper;
  private final AtomicReference<@Nullable LiveJobs> unswept = new AtomicReference<>();
  private volatile Rendezvous.@Nullable Address master;
  private volatile LiveJobs latest = LiveJobs.getDefaultInstance();

  public WorkerFiles(
      Path root, byte[] secret, NodeFiles.Leftovers leftovers, ScheduledExecutorService sweeper) {
    this.files = new NodeFiles(root, this::fetch);
    this.secret = secret;
    this.leftovers = leftovers;
    this.sweeper = sweeper;
    // Again and again, for blobs that grow old and for what a killed attempt wrote after its job's
    // end.
    long interval = EVICTION_INTERVAL.toMillis();
    var unused =
        sweeper.scheduleWithFixedDelay(
            () -> sweep(latest), interval, interval, TimeUnit.MILLISECONDS);
  }

  /** What the runners keep outside a job's folder. */
  public static NodeFiles.Leftovers leftoversOf(Collection<TaskRunner> runners) {
    return job -> {
      for (TaskRunner runner : runners) {
        runner.removeNodeData(job);
      }
    };
  }

  public void masterIsAt(Rendezvous.Address address) {
    master = address;
  }

  /** See {@link NodeFiles#folderOf}. */
  public JobFolder folderOf(String job, long position, List<JobFile> jobFiles) {
    return files.folderOf(job, position, jobFiles);
  }

  /** Returns at once. Of lists that come faster than they are swept, only the latest counts. */
  public void hear(LiveJobs live) {
    latest = live;
    if (unswept.getAndSet(live) == null) {
      sweeper.execute(() -> sweep(requireNonNull(unswept.getAndSet(null))));
    }
  }

  private void sweep(LiveJobs live) {
    try {
      files.sweep(live, leftovers);
    } catch (IOException | RuntimeException e) {
      LOG.debug("Could not sweep; another worker may have been at it", e);
    }
  }

  /** Waits through an outage, and goes on where the last line broke. */
  private void fetch(String hash, OutputStream target) throws IOException {
    long[] written = {0};
    while (true) {
      long[] skip = {written[0]};
      try (MasterCall call = new MasterCall(requireNonNull(master), secret)) {
        call.getBlob(
            hash,
            data -> {
              ByteString fresh = data.substring((int) Math.min(skip[0], data.size()));
              skip[0] -= data.size() - fresh.size();
              try {
                fresh.writeTo(target);
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
              written[0] += fresh.size();
            });
        return;
      } catch (UncheckedIOException e) {
        throw e.getCause();
      } catch (RefusedException e) {
        throw e;
      } catch (IOException e) {
        LOG.debug("No master has sent the blob {} yet", hash, e);
        Services.pause(REDIAL_MILLIS);
      }
    }
  }
}
