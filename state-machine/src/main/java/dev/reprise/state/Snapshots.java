package dev.reprise.state;

import static java.util.Objects.requireNonNull;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptSnapshot;
import dev.reprise.proto.JobSnapshot;
import dev.reprise.proto.Snapshot;
import dev.reprise.proto.StageSnapshot;
import dev.reprise.proto.StageSnapshot.TaskState;
import dev.reprise.proto.WorkerSnapshot;
import java.util.LinkedHashMap;
import java.util.Map;

/** Turns state into a message and back. Two states are equal if their snapshots are. */
public final class Snapshots {
  private Snapshots() {}

  public static Snapshot take(State state) {
    Snapshot.Builder snapshot =
        Snapshot.newBuilder()
            .setPosition(state.position)
            .setTime(state.time)
            .setPausedMillis(state.pausedMillis)
            .setLastTick(state.lastTick)
            .setMasterPosition(state.masterPosition)
            .setClusterNodes(state.clusterNodes)
            .putAllFailedStarts(state.workers.failedStarts);
    state.jobs().forEach(job -> snapshot.addJobs(take(job)));
    state.workers.all().forEach(worker -> snapshot.addWorkers(take(worker)));
    return snapshot.build();
  }

  public static State restore(Snapshot snapshot) {
    State state = new State();
    state.position = snapshot.getPosition();
    state.time = snapshot.getTime();
    state.pausedMillis = snapshot.getPausedMillis();
    state.lastTick = snapshot.getLastTick();
    state.masterPosition = snapshot.getMasterPosition();
    state.clusterNodes = snapshot.getClusterNodes();
    state.workers.failedStarts.putAll(snapshot.getFailedStartsMap());
    snapshot.getWorkersList().forEach(worker -> restore(state, worker));
    snapshot.getJobsList().forEach(job -> restore(state, job));
    return state;
  }

  private static WorkerSnapshot take(Worker worker) {
    return WorkerSnapshot.newBuilder()
        .setId(worker.id())
        .setNode(worker.node)
        .setPool(worker.pool)
        .setHost(worker.host)
        .setSlots(worker.slots)
        .setAttached(worker.attached)
        .setRetired(worker.retired)
        .setSinceActive(worker.since)
        .build();
  }

  private static void restore(State state, WorkerSnapshot snapshot) {
    Worker worker = new Worker(snapshot.getId(), snapshot.getNode(), snapshot.getPool());
    worker.host = snapshot.getHost();
    worker.slots = snapshot.getSlots();
    worker.attached = snapshot.getAttached();
    worker.retired = snapshot.getRetired();
    worker.since = snapshot.getSinceActive();
    state.workers.put(worker);
  }

  private static JobSnapshot take(Job job) {
    JobSnapshot.Builder snapshot =
        JobSnapshot.newBuilder()
            .setSpec(job.spec)
            .setState(job.state)
            .setVerdict(job.verdict)
            .setReason(job.reason)
            .setSubmitPosition(job.submitPosition)
            .setMasterPosition(job.masterPosition)
            .setSubmitTime(job.submitTime)
            .setFinishTime(job.finishTime)
            .setResumes(job.resumes)
            .setWaitingFor(job.waitingFor)
            .setWaitingSinceActive(job.waitingSince)
            .setCleanupAbandoned(job.cleanupAbandoned)
            .setArchived(job.archived)
            .setReleased(job.released)
            .putAllFailuresByNode(job.failuresByNode)
            .addAllCounterNames(job.counterNames)
            .addAllCleanups(job.cleanups);
    job.stages().forEach(stage -> snapshot.addStages(take(stage)));
    job.attempts().forEach(attempt -> snapshot.addAttempts(take(attempt)));
    return snapshot.build();
  }

  private static void restore(State state, JobSnapshot snapshot) {
    Job job = new Job(snapshot.getSpec(), snapshot.getArchived());
    job.state = snapshot.getState();
    job.verdict = snapshot.getVerdict();
    job.reason = snapshot.getReason();
    job.submitPosition = snapshot.getSubmitPosition();
    state.lastSubmission = job.submitPosition;
    job.masterPosition = snapshot.getMasterPosition();
    job.submitTime = snapshot.getSubmitTime();
    job.finishTime = snapshot.getFinishTime();
    job.resumes = snapshot.getResumes();
    job.released = snapshot.getReleased();
    job.waitingFor = snapshot.getWaitingFor();
    job.waitingSince = snapshot.getWaitingSinceActive();
    job.cleanupAbandoned = snapshot.getCleanupAbandoned();
    snapshot.getCounterNamesList().forEach(job::declare);
    job.failuresByNode.putAll(snapshot.getFailuresByNodeMap());
    job.cleanups.addAll(snapshot.getCleanupsList());
    state.jobs.put(job.id(), job);
    if (!job.archived) {
      state.activeJobs.add(job);
    }
    for (int index = 0; index < snapshot.getStagesCount(); index++) {
      restore(job.stages().get(index), snapshot.getStages(index));
    }
    snapshot.getAttemptsList().forEach(attempt -> restore(state, attempt));
  }

  private static StageSnapshot take(Stage stage) {
    StageSnapshot.Builder snapshot =
        StageSnapshot.newBuilder()
            .setOpen(stage.open)
            .setSucceededAttempts(stage.succeededAttempts)
            .setFailedAttempts(stage.failedAttempts)
            .setKilledAttempts(stage.killedAttempts)
            .setSucceededTasks(stage.succeededTasks)
            .setFailedTasks(stage.failedTasks);
    if (stage.speculates()) {
      snapshot.setRuntimes(stage.runtimes);
    }
    Map<String, Integer> nodes = new LinkedHashMap<>();
    for (Task task : stage.tasks()) {
      snapshot.addStates(task.state).addNextNumbers(task.nextNumber);
      snapshot.addFailures(task.failures).addGranted(task.granted);
      Task.Output output = task.output;
      if (output == null) {
        snapshot.addOutputNodes(0);
      } else {
        nodes.putIfAbsent(output.node(), nodes.size() + 1);
        snapshot.addOutputNodes(requireNonNull(nodes.get(output.node())));
        snapshot.addOutputAttempts(output.attempt()).addOutputResults(output.result());
      }
    }
    return snapshot.addAllNodes(nodes.keySet()).build();
  }

  private static void restore(Stage stage, StageSnapshot snapshot) {
    int outputs = 0;
    for (Task task : stage.tasks()) {
      int index = task.index();
      task.nextNumber = snapshot.getNextNumbers(index);
      task.failures = snapshot.getFailures(index);
      task.granted = snapshot.getGranted(index);
      if (snapshot.getOutputNodes(index) > 0) {
        task.output =
            new Task.Output(
                snapshot.getOutputAttempts(outputs),
                snapshot.getNodes(snapshot.getOutputNodes(index) - 1),
                snapshot.getOutputResults(outputs));
        outputs++;
      }
      if (task.output != null || snapshot.getStates(index) != TaskState.OPEN) {
        task.moveTo(snapshot.getStates(index));
      } else {
        stage.reindex(task);
      }
    }
    stage.open = snapshot.getOpen();
    stage.runtimes = snapshot.getRuntimes();
    stage.succeededAttempts = snapshot.getSucceededAttempts();
    stage.failedAttempts = snapshot.getFailedAttempts();
    stage.killedAttempts = snapshot.getKilledAttempts();
    stage.succeededTasks = snapshot.getSucceededTasks();
    stage.failedTasks = snapshot.getFailedTasks();
  }

  private static AttemptSnapshot take(Attempt attempt) {
    AttemptSnapshot.Builder snapshot = AttemptSnapshot.newBuilder();
    if (attempt.stage().speculates()) {
      snapshot.setStartedActive(attempt.startedAt).setPace(attempt.pace);
    }
    if (attempt.queuedTwin != null) {
      snapshot.setQueuedTwin(attempt.queuedTwin).setTwinQueuedActive(attempt.twinQueuedAt);
    }
    return snapshot
        .setId(attempt.id())
        .setWorker(attempt.worker())
        .setNode(attempt.node())
        .setStartPosition(attempt.startPosition())
        .setRunning(attempt.running)
        .setAwaitsAdoption(attempt.awaitsAdoption)
        .setFollowsGrant(attempt.followsGrant)
        .setLeaseMillis(attempt.leaseMillis)
        .setSinceActive(attempt.since)
        .setCountersSinceActive(attempt.countersSince)
        .setBeats(attempt.beats)
        .setProgress(attempt.progress)
        .build();
  }

  private static void restore(State state, AttemptSnapshot snapshot) {
    AttemptId id = snapshot.getId();
    Task task = Applier.known(state.task(id), id);
    Attempt attempt =
        new Attempt(
            id, task, snapshot.getWorker(), snapshot.getNode(), snapshot.getStartPosition());
    attempt.running = snapshot.getRunning();
    attempt.awaitsAdoption = snapshot.getAwaitsAdoption();
    attempt.followsGrant = snapshot.getFollowsGrant();
    attempt.leaseMillis = snapshot.getLeaseMillis();
    attempt.since = snapshot.getSinceActive();
    attempt.countersSince = snapshot.getCountersSinceActive();
    attempt.beats = snapshot.getBeats();
    attempt.progress = snapshot.getProgress();
    attempt.startedAt = snapshot.getStartedActive();
    attempt.pace = snapshot.getPace();
    new AttemptApplier(state).add(attempt);
    if (snapshot.hasQueuedTwin()) {
      task.stage().queueTwin(attempt, snapshot.getQueuedTwin());
      attempt.twinQueuedAt = snapshot.getTwinQueuedActive();
    }
  }
}
