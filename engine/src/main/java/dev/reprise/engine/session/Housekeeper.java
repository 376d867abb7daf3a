package dev.reprise.engine.session;

import dev.reprise.engine.Services;
import dev.reprise.engine.blob.BlobStore;
import dev.reprise.engine.client.JobReplica;
import dev.reprise.engine.master.Master;
import dev.reprise.proto.Command;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.KillJob;
import dev.reprise.recovery.Excerpt;
import dev.reprise.state.Job;
import dev.reprise.state.State;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What follows a job's end: its kind's clean-up, the release of its blobs, and in time its removal.
 * All of it follows from the state, so the next master finishes what this one could not.
 */
final class Housekeeper {
  private static final Logger LOG = LoggerFactory.getLogger(Housekeeper.class);

  private record Chores(List<String> unfinished, List<JobSpec> toRelease, List<JobSpec> toForget) {}

  private final Master master;
  private final SessionSetting setting;
  private final Dispatcher dispatcher;
  private final BlobStore blobs;
  private final Duration unusedBlobTime;
  private final Workbench workbench;
  private final Executor epilogues;
  private final Set<String> releasing = ConcurrentHashMap.newKeySet();
  private final CompletableFuture<String> ended = new CompletableFuture<>();

  Housekeeper(
      Master master,
      SessionSetting setting,
      Dispatcher dispatcher,
      BlobStore blobs,
      Duration unusedBlobTime,
      Workbench workbench,
      Executor epilogues) {
    this.master = master;
    this.setting = setting;
    this.dispatcher = dispatcher;
    this.blobs = blobs;
    this.unusedBlobTime = unusedBlobTime;
    this.workbench = workbench;
    this.epilogues = epilogues;
  }

  /** Yields the reason once the session takes no more jobs and has cleaned up after its last. */
  CompletableFuture<String> ended() {
    return ended;
  }

  /** For one thread. What fails is tried again in the next round. */
  void round() {
    try {
      Set<String> underWay = Set.copyOf(releasing);
      Chores chores = Services.await(master.inspect(this::chores));
      for (JobSpec job : chores.toRelease()) {
        if (!underWay.contains(job.getId()) && releasing.add(job.getId())) {
          epilogues.execute(() -> release(job));
        }
      }
      endIfDue(chores.unfinished());
      List<String> unused = blobs.unusedFor(unusedBlobTime);
      // A master that has been replaced without knowing it must delete nothing.
      if ((!unused.isEmpty() || !chores.toForget().isEmpty()) && master.isNewest()) {
        for (String blob : unused) {
          blobs.deleteIfUnusedFor(blob, unusedBlobTime);
        }
        for (JobSpec job : chores.toForget()) {
          forget(job);
        }
      }
      workbench.evict();
    } catch (IOException | RuntimeException e) {
      if (!master.ended().isDone()) {
        LOG.warn("Could not tidy the session", e);
      }
    }
  }

  private Chores chores(State state) {
    List<Job> released = new ArrayList<>();
    List<JobSpec> toRelease = new ArrayList<>();
    for (Job job : state.jobs()) {
      if (job.isReleased()) {
        released.add(job);
      } else if (job.isArchived()) {
        toRelease.add(job.spec());
      }
    }
    int excess = released.size() - setting.retainedJobs();
    return new Chores(
        state.activeJobs().stream()
            .filter(job -> !job.isFinished() && !job.hasVerdict())
            .map(Job::id)
            .toList(),
        toRelease,
        excess <= 0
            ? List.of()
            : released.stream()
                .sorted(Comparator.comparingLong(Job::finishTime))
                .limit(excess)
                .map(Job::spec)
                .toList());
  }

  private void endIfDue(List<String> unfinished) throws IOException {
    dispatcher.closeIfIdle();
    String reason = dispatcher.closedBecause();
    if (!reason.isEmpty()) {
      for (String job : unfinished) {
        master.kill(
            KillJob.newBuilder()
                .setJob(job)
                .setReason("its session ended, because " + reason)
                .build());
      }
      if (!dispatcher.hasJobs()) {
        ended.complete(reason);
      }
    }
  }

  private void release(JobSpec job) {
    try {
      if (!job.getKind().isEmpty()) {
        finish(job);
      }
      Services.await(master.ask(Command.newBuilder().setReleaseJob(job.getId())));
      dispatcher.release(job.getId());
    } catch (IOException e) {
      LOG.debug("The next master will release {}", job.getId(), e);
    } finally {
      releasing.remove(job.getId());
    }
  }

  /** Tried once: the job's result stands whatever happens here. */
  private void finish(JobSpec job) {
    try {
      JobReplica replica = new JobReplica(job.getId(), line -> {});
      master.history(job.getId()).toIterable().forEach(replica::accept);
      JobKind kind = setting.kind(job.getKind());
      workbench.withFolder(
          job,
          folder -> {
            kind.finish(replica.read(view -> view), folder);
            return job;
          });
    } catch (IOException | RuntimeException | LinkageError e) {
      LOG.warn("Could not clean up after {}", job.getId(), e);
    }
  }

  private void forget(JobSpec job) throws IOException {
    if (setting.ownsHistories() && job.getHistoryFolder().equals(setting.historyFolder())) {
      master.site().histories().open(job.getHistoryFolder()).delete(Excerpt.fileName(job.getId()));
    }
    Services.await(master.ask(Command.newBuilder().setForgetJob(job.getId())));
  }
}
