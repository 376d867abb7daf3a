package dev.reprise.decide;

import dev.reprise.proto.CleanupAbandoned;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobArchived;
import dev.reprise.proto.JobFinished;
import dev.reprise.proto.JobForgotten;
import dev.reprise.proto.JobReleased;
import dev.reprise.proto.JobReset;
import dev.reprise.proto.JobResumed;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.JobState;
import dev.reprise.proto.JobStopping;
import dev.reprise.proto.JobSubmitted;
import dev.reprise.proto.KillJob;
import dev.reprise.proto.MasterStarted;
import dev.reprise.proto.RecordArchive;
import dev.reprise.proto.StageOpened;
import dev.reprise.proto.StageSpec.Role;
import dev.reprise.proto.StartMaster;
import dev.reprise.state.Attempt;
import dev.reprise.state.Job;
import dev.reprise.state.JobSpecs;
import dev.reprise.state.Stage;
import org.jspecify.annotations.Nullable;

/** A job's life: accepted, its stages opened in turn, stopped or not, finished, archived. */
record JobRules(Decision decision) {
  void startMaster(StartMaster command) {
    decision.emitAndSync(
        Event.newBuilder()
            .setMasterStarted(
                MasterStarted.newBuilder()
                    .setEpoch(command.getEpoch())
                    .setPlace(command.getPlace())
                    .setContainer(command.getContainer())
                    .setNode(command.getNode())
                    .setNodeWebPort(command.getNodeWebPort())));
    for (Job job : decision.state().activeJobs()) {
      if (!job.isFinished()) {
        decision.emit(
            Event.newBuilder()
                .setJobResumed(
                    JobResumed.newBuilder().setJob(job.id()).setEpoch(command.getEpoch())));
        if (job.spec().getForgoesRecovery() && !job.hasVerdict() && !hasBegunCommit(job)) {
          reset(job);
        }
      }
    }
  }

  private void reset(Job job) {
    String reason = "its master restarted, and its recovery is switched off";
    job.attempts().stream()
        .filter(attempt -> attempt.isRunning() && !attempt.isCleanup())
        .forEach(attempt -> new AttemptRules(decision).interrupt(attempt, false, reason));
    decision.emit(
        Event.newBuilder().setJobReset(JobReset.newBuilder().setJob(job.id()).setReason(reason)));
  }

  private static boolean hasBegunCommit(Job job) {
    Stage commit = job.stage(Role.COMMIT);
    return commit != null && (commit.task(0).wasGranted() || commit.succeededTasks() > 0);
  }

  /** A repeated submission is the same job. */
  void submit(JobSpec spec) {
    if (decision.state().job(spec.getId()) == null) {
      JobSpecs.findFault(spec)
          .ifPresentOrElse(
              decision::refuse,
              () ->
                  decision.emitAndSync(
                      Event.newBuilder().setJobSubmitted(JobSubmitted.newBuilder().setSpec(spec))));
    }
  }

  void kill(KillJob command) {
    Job job = decision.state().job(command.getJob());
    if (job == null) {
      decision.refuse("there is no job " + command.getJob());
      return;
    }
    if (job.hasVerdict()) {
      return;
    }
    if (job.isFinished() || hasCommitted(job)) {
      decision.refuse("the job has succeeded already");
    } else if (hasBegunCommit(job)) {
      decision.refuse("the job is committing its output");
    } else {
      stop(job, JobState.KILLED, command.getReason());
    }
  }

  void archive(RecordArchive command) {
    Job job = decision.state().job(command.getJob());
    if (job != null && job.isFinished() && !job.isArchived()) {
      decision.emit(
          Event.newBuilder()
              .setJobArchived(
                  JobArchived.newBuilder()
                      .setJob(job.id())
                      .setFile(command.getFile())
                      .setError(command.getError())));
    }
  }

  void release(String id) {
    Job job = decision.state().job(id);
    if (job != null && job.isArchived() && !job.isReleased()) {
      decision.emit(Event.newBuilder().setJobReleased(JobReleased.newBuilder().setJob(id)));
    }
  }

  void forget(String id) {
    Job job = decision.state().job(id);
    if (job != null && job.isReleased()) {
      decision.emit(Event.newBuilder().setJobForgotten(JobForgotten.newBuilder().setJob(id)));
    }
  }

  /** Fails the jobs that need the pool; those that need it only to clean up go without. */
  void giveUpPool(String pool, String reason) {
    for (Job job : decision.state().activeJobs()) {
      if (Backlog.needs(job, pool)) {
        if (job.hasVerdict()) {
          decision.emit(
              Event.newBuilder()
                  .setCleanupAbandoned(
                      CleanupAbandoned.newBuilder().setJob(job.id()).setReason(reason)));
        } else {
          stop(job, JobState.FAILED, reason);
        }
      }
    }
  }

  /** The first verdict stands. */
  void stop(Job job, JobState verdict, String reason) {
    if (!job.hasVerdict() && !hasCommitted(job)) {
      decision.emitAndSync(
          Event.newBuilder()
              .setJobStopping(
                  JobStopping.newBuilder().setJob(job.id()).setVerdict(verdict).setReason(reason)));
    }
  }

  private static boolean hasCommitted(Job job) {
    Stage commit = job.stage(Role.COMMIT);
    return commit != null && commit.succeededTasks() > 0;
  }

  void advance(Job job) {
    if (job.isFinished()) {
      return;
    }
    if (job.hasVerdict()) {
      windDown(job);
      return;
    }
    OutputRules outputs = new OutputRules(decision);
    // Consumers first: restoring one can make its own producer's rerun needless.
    for (int index = job.stages().size() - 1; index >= 0; index--) {
      outputs.restoreUnneeded(job.stages().get(index));
    }
    Stage setup = job.stage(Role.SETUP);
    if (setup != null && !setup.isComplete()) {
      // After a reset, attempts of the earlier run may still be acting.
      if (job.isQuiet()) {
        open(setup, "the job was accepted");
      }
      return;
    }
    boolean workComplete = true;
    for (Stage stage : job.stages()) {
      if (stage.role() == Role.WORK) {
        if (!stage.isOpen() && stage.inputs().stream().allMatch(JobRules::allowsStart)) {
          open(
              stage,
              stage.inputs().isEmpty() ? "it has no inputs" : "enough of its input is ready");
        }
        workComplete &= stage.isComplete();
      }
    }
    if (workComplete && job.isQuiet()) {
      finishAfter(job, job.stage(Role.COMMIT), JobState.SUCCEEDED, "all work is done");
    }
  }

  private static boolean allowsStart(Stage.Link link) {
    return link.producer().isOpen()
        && (link.isOneToOne()
            || link.producer().unfinishedTasks() <= link.edge().getUnfinishedAtStart());
  }

  private void windDown(Job job) {
    AttemptRules attempts = new AttemptRules(decision);
    for (Attempt attempt : job.attempts()) {
      if (attempt.isRunning() && !attempt.isCleanup() && attempt.stage().role() != Role.ABORT) {
        attempts.interrupt(
            attempt,
            false,
            "the job is " + (job.verdict() == JobState.KILLED ? "killed" : "failing"));
      }
    }
    if (job.isQuiet()) {
      boolean aborts = job.state() == JobState.RUNNING && !job.isCleanupAbandoned();
      finishAfter(
          job, aborts ? job.stage(Role.ABORT) : null, job.verdict(), "all attempts have stopped");
    }
  }

  private void finishAfter(Job job, @Nullable Stage last, JobState state, String reason) {
    if (last != null && !last.isComplete()) {
      open(last, reason);
    } else {
      decision.emitAndSync(
          Event.newBuilder()
              .setJobFinished(JobFinished.newBuilder().setJob(job.id()).setState(state)));
    }
  }

  private void open(Stage stage, String reason) {
    if (!stage.isOpen()) {
      decision.emit(
          Event.newBuilder()
              .setStageOpened(
                  StageOpened.newBuilder()
                      .setJob(stage.job().id())
                      .setStage(stage.name())
                      .setReason(reason)));
    }
  }
}
