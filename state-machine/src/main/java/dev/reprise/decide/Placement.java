package dev.reprise.decide;

import static java.util.Objects.requireNonNull;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptStarted;
import dev.reprise.proto.AttemptStarted.Locality;
import dev.reprise.proto.AttemptStarted.Reason;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobStarted;
import dev.reprise.proto.JobState;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.WorkerReport;
import dev.reprise.state.Attempt;
import dev.reprise.state.Job;
import dev.reprise.state.JobSpecs;
import dev.reprise.state.NearbyTasks;
import dev.reprise.state.Stage;
import dev.reprise.state.Task;
import dev.reprise.state.Worker;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Puts waiting work on free workers: clean-ups first, then the job that is next in {@link
 * Shares#ORDER}, and its earlier stages. Within a stage, retries come first, and then the tasks
 * whose input is nearest. Twins get what is left, ahead only of consumers that would wait for their
 * input.
 */
record Placement(Decision decision) {
  /**
   * Each master numbers attempts from a thousand of its own, as Hadoop's does, so that a start
   * which was acted on and then lost in a power cut cannot share its number with a later one.
   */
  private static final int NUMBERS_PER_MASTER = 1_000;

  private static final int MAX_AHEAD = 1_000;
  private static final long LEAST_TIMEOUT_FOR_AHEAD = 30_000;

  void place() {
    Collection<Job> jobs = decision.state().activeJobs();
    for (Job job : jobs) {
      for (AttemptId cleanup : List.copyOf(job.cleanups())) {
        Worker worker = freeWorker(job, Backlog.poolOf(job, cleanup));
        if (worker != null) {
          decision.emit(started(cleanup, worker, Reason.CLEANUP));
        }
      }
    }
    startAll(false);
    jobs.forEach(job -> job.stages().forEach(this::startTwins));
    startAll(true);
  }

  /** Beyond the worker's slots, and only first attempts that nothing else is waiting behind. */
  void sendAhead(WorkerReport report) {
    Worker worker =
        report.getMore().getUpTo() > 0 ? decision.state().workers().get(report.getWorker()) : null;
    List<Attempt> held = worker == null ? List.of() : worker.attempts();
    if (worker == null || worker.isRetired() || held.isEmpty()) {
      return;
    }
    Stage stage = held.get(0).stage();
    if (stage.job().id().equals(report.getMore().getJob())
        && stage.name().equals(report.getMore().getStage())
        && maySendAhead(stage)) {
      int share = stage.readyCount() / decision.state().workers().pool(worker.pool()).size();
      int upTo = Math.min(MAX_AHEAD, report.getMore().getUpTo());
      // Many at once or none, since each few would come back in a report of their own.
      for (int count = held.size() > upTo * 3 / 4 ? 0 : Math.min(share, upTo - held.size());
          count > 0;
          count--) {
        start(stage.firstReady(), worker);
      }
    }
  }

  /** An attempt in a queue would seem slow, and would count towards limits. */
  private boolean maySendAhead(Stage stage) {
    StageSpec spec = stage.spec();
    return stage.isOpen()
        && !stage.job().hasVerdict()
        && !stage.lacksInput()
        && !stage.speculates()
        && spec.getRunningLimit() == 0
        && (spec.getTimeoutMillis() == 0 || spec.getTimeoutMillis() >= LEAST_TIMEOUT_FOR_AHEAD)
        && stage.firstReadyAgain() == null
        && stage.nearby() == null
        && decision.state().activeJobs().stream()
            .allMatch(
                job ->
                    job.equals(stage.job())
                        || (job.cleanups().isEmpty()
                            && IntStream.of(Backlog.startable(job, decision.state())).sum() == 0));
  }

  /** One at a time: each start can unblock a later stage, and changes whose turn it is. */
  private void startAll(boolean evenToWait) {
    if (!decision.state().workers().hasFree()) {
      return;
    }
    Queue<Job> turns = new PriorityQueue<>(Shares.ORDER);
    turns.addAll(decision.state().activeJobs());
    for (Job job = turns.poll(); job != null; job = turns.poll()) {
      if (startOne(job, evenToWait)) {
        turns.add(job);
      }
    }
  }

  private void startTwins(Stage stage) {
    if (stage.stragglers().isEmpty() || freeWorker(stage.job(), stage.spec().getPool()) == null) {
      return;
    }
    for (Attempt straggler : Twins.startable(stage)) {
      Worker worker = Twins.workerFor(straggler, decision.state());
      if (worker != null) {
        start(straggler.task(), worker);
      }
    }
  }

  private boolean startOne(Job job, boolean evenToWait) {
    int[] startable = Backlog.startable(job, decision.state());
    for (int index = 0; index < startable.length; index++) {
      Stage stage = job.stages().get(index);
      Worker worker =
          startable[index] > 0 && (evenToWait || !stage.lacksInput())
              ? freeWorker(job, stage.spec().getPool())
              : null;
      if (worker != null) {
        Task again = stage.firstReadyAgain();
        if (again != null) {
          start(again, worker);
        } else if (!startNearby(stage, Locality.HOST) && !startNearby(stage, Locality.RACK)) {
          start(stage.firstReady(), worker);
        }
        return true;
      }
    }
    return false;
  }

  /** No worker is kept idle for a nearer one: a remote read costs less than starting that. */
  private boolean startNearby(Stage stage, Locality locality) {
    NearbyTasks nearby = stage.nearby();
    if (nearby != null) {
      for (Worker worker : freeWorkers(stage.job(), stage.spec().getPool())) {
        Task task = nearby.find(worker.host(), locality);
        if (task != null) {
          start(task, worker);
          return true;
        }
      }
    }
    return false;
  }

  private void start(Task task, Worker worker) {
    Job job = task.stage().job();
    if (job.state() == JobState.PENDING) {
      decision.emit(Event.newBuilder().setJobStarted(JobStarted.newBuilder().setJob(job.id())));
    }
    int first = job.resumes() * NUMBERS_PER_MASTER;
    int number = Math.max(first, task.nextNumber());
    Attempt straggler = task.oldestRunning();
    Reason reason =
        straggler != null
            ? Reason.TWIN
            : task.output() != null
                ? Reason.OUTPUT_LOST
                : task.nextNumber() > 0 ? Reason.RETRY : Reason.FIRST;
    Event.Builder started = started(task.attemptId(number), worker, reason);
    if (straggler != null) {
      started.getAttemptStartedBuilder().setEstimate(requireNonNull(straggler.queuedTwin()));
    }
    NearbyTasks nearby = task.stage().nearby();
    if (nearby != null) {
      started.getAttemptStartedBuilder().setLocality(nearby.localityOf(task, worker.host()));
    }
    if (number < first + NUMBERS_PER_MASTER) {
      decision.emit(started);
    } else {
      decision.emitAndSync(started);
    }
  }

  private static Event.Builder started(AttemptId attempt, Worker worker, Reason reason) {
    return Event.newBuilder()
        .setAttemptStarted(
            AttemptStarted.newBuilder()
                .setAttempt(attempt)
                .setWorker(worker.id())
                .setNode(worker.node())
                .setReason(reason));
  }

  private @Nullable Worker freeWorker(Job job, String pool) {
    Iterator<Worker> free = freeWorkers(job, pool).iterator();
    return free.hasNext() ? free.next() : null;
  }

  /**
   * In a shared pool the last one used comes first: it has the job's files, and the rest can go
   * idle.
   */
  private Collection<Worker> freeWorkers(Job job, String pool) {
    Collection<Worker> free = decision.state().workers().pool(pool).free();
    Set<String> shunned = Blacklist.of(job, decision.state());
    if (shunned.isEmpty() && !JobSpecs.isShared(pool)) {
      return free;
    }
    List<Worker> usable = new ArrayList<>(free);
    usable.removeIf(worker -> shunned.contains(worker.node()));
    Collections.reverse(usable);
    return usable;
  }
}
