package dev.reprise.engine.session;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.Services;
import dev.reprise.engine.blob.BlobStore;
import dev.reprise.engine.master.Master;
import dev.reprise.events.speculation.SpeculationPolicy;
import dev.reprise.proto.JobFile;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.StageSpec;
import dev.reprise.state.JobSpecs;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Takes a session's jobs in: plans each, holds its blobs, and keeps their number within bounds. */
public final class Dispatcher {
  public static final int MAX_JOBS = 1_000;
  public static final int MAX_FILES = 10_000;

  /** Generous, so that no job can fill the heap that all of them share. */
  private static final long HEAP_BYTES_PER_TASK = 600;

  /** A job from its submission until it is released. */
  private static final class Admission {
    final CompletableFuture<Void> accepted = new CompletableFuture<>();
    Set<String> blobs = Set.of();
    long heapBytes;
  }

  private final Master master;
  private final SessionSetting setting;
  private final BlobStore blobs;
  private final Workbench workbench;
  private final Map<String, Admission> admitted = new HashMap<>();
  private long lastBusy = System.nanoTime();
  private String closedBecause = "";

  Dispatcher(
      Master master,
      SessionSetting setting,
      BlobStore blobs,
      Workbench workbench,
      List<JobSpec> recovered) {
    this.master = master;
    this.setting = setting;
    this.blobs = blobs;
    this.workbench = workbench;
    for (JobSpec job : recovered) {
      Admission admission = new Admission();
      admission.blobs = blobsOf(job);
      admission.heapBytes = heapBytesOf(job);
      admission.accepted.complete(null);
      blobs.holdPresent(admission.blobs);
      admitted.put(job.getId(), admission);
    }
  }

  /** See {@link JobKind#newJobId}. A client that asks is about to submit, so the session stays. */
  public String newJobId(String kind) throws IOException {
    synchronized (this) {
      checkOpen();
      lastBusy = System.nanoTime();
    }
    return setting.kind(kind).newJobId();
  }

  /**
   * Returns when the job is durable. A repeated submission is the same job, whatever it holds.
   *
   * @return whether the job is new
   * @throws MissingBlobsException if blobs must be put first
   * @throws RefusedException if the job is wrong, or the session is full or ending
   */
  public boolean submit(JobSpec draft) throws IOException {
    refuseIf(JobSpecs.findFaultOfId(draft.getId()));
    Admission admission = new Admission();
    Admission earlier = admit(draft.getId(), admission);
    if (earlier != null) {
      Services.await(earlier.accepted);
      return false;
    }
    try {
      boolean isNew = Services.await(master.inspect(state -> state.job(draft.getId()) == null));
      if (isNew) {
        accept(draft, admission);
      } else {
        release(draft.getId());
      }
      admission.accepted.complete(null);
      return isNew;
    } catch (IOException | RuntimeException | Error e) {
      release(draft.getId());
      admission.accepted.completeExceptionally(e);
      throw e;
    }
  }

  private synchronized @Nullable Admission admit(String id, Admission admission)
      throws RefusedException {
    Admission earlier = admitted.get(id);
    if (earlier == null) {
      checkOpen();
      if (admitted.size() >= MAX_JOBS) {
        throw new RefusedException(
            "the session has " + MAX_JOBS + " unfinished jobs, which is its limit");
      }
      admitted.put(id, admission);
    }
    return earlier;
  }

  private void accept(JobSpec draft, Admission admission) throws IOException {
    if (draft.getFilesCount() > MAX_FILES) {
      throw new RefusedException(
          "the job has " + draft.getFilesCount() + " files; the limit is " + MAX_FILES);
    }
    blobs.hold(blobsOf(draft));
    admission.blobs = blobsOf(draft);
    JobSpec job = withDefaults(draft.getKind().isEmpty() ? draft : plan(draft));
    refuseIf(JobSpecs.findFault(job));
    refuseIf(findUnknownPolicy(job));
    reserveHeap(job, admission);
    master.submit(job);
  }

  private static Optional<String> findUnknownPolicy(JobSpec job) {
    return job.getStagesList().stream()
        .map(stage -> stage.getSpeculation().getPolicy())
        .distinct()
        .filter(policy -> !policy.isEmpty() && SpeculationPolicy.named(policy).isEmpty())
        .findFirst()
        .map(policy -> "the master has no speculation policy named '" + policy + "'");
  }

  private JobSpec plan(JobSpec draft) throws IOException {
    JobKind kind = setting.kind(draft.getKind());
    try {
      return workbench.withFolder(draft, folder -> kind.plan(draft, folder));
    } catch (RefusedException e) {
      throw e;
    } catch (IOException | RuntimeException | LinkageError e) {
      LoggerFactory.getLogger(Dispatcher.class).warn("Could not plan {}", draft.getId(), e);
      throw new RefusedException("the job cannot be planned: " + e);
    }
  }

  private JobSpec withDefaults(JobSpec planned) {
    JobSpec.Builder job = planned.toBuilder().setUser(setting.user());
    if (job.getHistoryFolder().isEmpty()) {
      job.setHistoryFolder(setting.historyFolder());
    }
    String fallback = setting.defaultPool().getName();
    for (StageSpec.Builder stage : job.getStagesBuilderList()) {
      if (job.getKind().isEmpty() || stage.getPool().isEmpty()) {
        stage.setPool(fallback);
      }
    }
    // Only a kind can say how other workers than the default ones are launched.
    List<PoolSpec> own = job.getKind().isEmpty() ? List.of() : planned.getPoolsList();
    job.clearPools().addAllPools(own);
    if (own.stream().noneMatch(pool -> pool.getName().equals(fallback))
        && job.getStagesList().stream().anyMatch(stage -> stage.getPool().equals(fallback))) {
      job.addPools(setting.defaultPool());
    }
    return job.build();
  }

  private synchronized void reserveHeap(JobSpec job, Admission admission) throws RefusedException {
    long heap = Runtime.getRuntime().maxMemory();
    long free = heap - admitted.values().stream().mapToLong(other -> other.heapBytes).sum();
    if (heapBytesOf(job) > free) {
      throw new RefusedException(
          "the job's "
              + JobSpecs.tasksOf(job)
              + " tasks need "
              + (heapBytesOf(job) >> 20)
              + " MB of the master's heap, but other jobs leave "
              + (free >> 20)
              + " of "
              + (heap >> 20)
              + " MB");
    }
    admission.heapBytes = heapBytesOf(job);
  }

  private static long heapBytesOf(JobSpec job) {
    return JobSpecs.tasksOf(job) * HEAP_BYTES_PER_TASK + 4L * job.getSerializedSize();
  }

  private static Set<String> blobsOf(JobSpec job) {
    return job.getFilesList().stream().map(JobFile::getBlob).collect(Collectors.toSet());
  }

  private static void refuseIf(Optional<String> fault) throws RefusedException {
    if (fault.isPresent()) {
      throw new RefusedException(fault.get());
    }
  }

  private void checkOpen() throws RefusedException {
    if (!closedBecause.isEmpty()) {
      throw new RefusedException("the session is ending, because " + closedBecause);
    }
  }

  synchronized void release(String job) {
    Admission admission = admitted.remove(job);
    if (admission != null) {
      blobs.release(admission.blobs);
    }
    lastBusy = System.nanoTime();
  }

  /**
   * Under the same lock as a submission, which therefore either keeps the session or is refused.
   */
  synchronized void closeIfIdle() {
    Duration timeout = setting.idleTimeout();
    if (!timeout.isZero()
        && admitted.isEmpty()
        && System.nanoTime() - lastBusy >= timeout.toNanos()) {
      close("it has had no job for " + timeout.toSeconds() + " s");
    }
  }

  /** Takes no more jobs. The first reason stands. */
  synchronized void close(String reason) {
    if (closedBecause.isEmpty()) {
      closedBecause = reason;
    }
  }

  /** Empty while it is open. */
  synchronized String closedBecause() {
    return closedBecause;
  }

  synchronized boolean hasJobs() {
    return !admitted.isEmpty();
  }
}
