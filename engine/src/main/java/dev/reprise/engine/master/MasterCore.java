package dev.reprise.engine.master;

import static java.util.Objects.requireNonNull;

import dev.reprise.decide.Backlog;
import dev.reprise.decide.Decider;
import dev.reprise.decide.Decision;
import dev.reprise.decide.Policy;
import dev.reprise.engine.wire.Peer;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Command;
import dev.reprise.proto.Event;
import dev.reprise.proto.FromMaster;
import dev.reprise.proto.Orders;
import dev.reprise.proto.Snapshot;
import dev.reprise.proto.TaskId;
import dev.reprise.proto.WorkerReport;
import dev.reprise.recovery.Journal;
import dev.reprise.state.Attempt;
import dev.reprise.state.Job;
import dev.reprise.state.Snapshots;
import dev.reprise.state.Stage;
import dev.reprise.state.State;
import dev.reprise.state.Task;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns each command into a step: its events, and the effects that the new state calls for. */
final class MasterCore {
  private final State state;

  private final MasterLoop.Effects effects;
  private final Consumer<Event> applied;
  private final int snapshotInterval;
  private final Map<String, WorkerSession> sessions = new HashMap<>();
  private final Set<String> archiving = new HashSet<>();
  private List<Backlog.Demand> demand = List.of();
  private Policy policy;
  private long snapshotPosition;

  MasterCore(
      Journal.Recovered recovered,
      Policy policy,
      int snapshotInterval,
      MasterLoop.Effects effects,
      Consumer<Event> applied) {
    this.applied = applied;
    this.state = recovered.state();
    this.snapshotPosition = recovered.snapshotPosition();
    this.policy = policy;
    this.snapshotInterval = snapshotInterval;
    this.effects = effects;
  }

  /**
   * Decides a command.
   *
   * @param line the worker's line that it came from or is about, if any
   * @param reply given the reason for a refusal, or the empty string
   */
  Step step(Command command, @Nullable Peer line, Consumer<String> reply, long now) {
    List<Runnable> todo = new ArrayList<>();
    if (line != null && !admit(command, line, todo)) {
      return new Step(List.of(), false, null, todo);
    }
    policy = policy.withRoom(effects.room());
    Decision decision = Decider.decide(state, command, policy, now, applied);
    Set<String> workers = new LinkedHashSet<>(decision.touchedWorkers());
    WorkerReport report = reportIn(command);
    if (report != null) {
      requireNonNull(sessions.get(report.getWorker())).heard(report, state);
      workers.add(report.getWorker());
    }
    decision.events().forEach(event -> addAffected(event, workers));
    for (String worker : workers) {
      order(worker, !decision.events().isEmpty(), todo);
    }
    provide(command, decision.events(), todo);
    archive(todo);
    todo.add(() -> reply.accept(decision.refusal()));
    Snapshot snapshot = decision.events().isEmpty() ? null : snapshotIfDue();
    return new Step(decision.events(), decision.needsSync(), snapshot, todo);
  }

  private static @Nullable WorkerReport reportIn(Command command) {
    if (command.hasAttachWorker()) {
      return command.getAttachWorker().getReport();
    }
    return command.hasWorkerReport() ? command.getWorkerReport() : null;
  }

  /** Keeps out what is late or repeated, and what comes from a line that has been replaced. */
  private boolean admit(Command command, Peer line, List<Runnable> todo) {
    WorkerReport report = reportIn(command);
    WorkerSession session =
        sessions.get(report == null ? command.getDetachWorker().getWorker() : report.getWorker());
    boolean isCurrent = session != null && session.line().equals(line);
    if (report == null) {
      return isCurrent;
    }
    boolean isStale = session != null && session.isStale(report);
    if (command.hasAttachWorker() && !isStale) {
      if (session != null && !isCurrent) {
        todo.add(session.line()::hangUp);
      }
      sessions.put(report.getWorker(), new WorkerSession(line, report.getWorker()));
      return true;
    }
    if (!isCurrent) {
      todo.add(line::hangUp);
    }
    return isCurrent && !isStale;
  }

  /**
   * Consumers hear of their producers' outcomes, all hear of a job's end, and each tick renews the
   * leases.
   */
  private void addAffected(Event event, Set<String> workers) {
    switch (event.getKindCase()) {
      case TASK_SUCCEEDED ->
          addConsumers(state.task(event.getTaskSucceeded().getAttempt()), workers);
      case TASK_FAILED -> addConsumers(task(event.getTaskFailed().getTask()), workers);
      case TASK_REOPENED -> addConsumers(task(event.getTaskReopened().getTask()), workers);
      case TASK_RESTORED -> addConsumers(task(event.getTaskRestored().getTask()), workers);
      case JOB_FINISHED -> {
        sessions.values().forEach(WorkerSession::jobEnded);
        workers.addAll(sessions.keySet());
      }
      case TICKED ->
          state.activeJobs().stream()
              .flatMap(job -> job.attempts().stream())
              .filter(Attempt::holdsGrant)
              .forEach(holder -> workers.add(holder.worker()));
      default -> {}
    }
  }

  private @Nullable Task task(TaskId id) {
    return state.task(
        AttemptId.newBuilder()
            .setJob(id.getJob())
            .setStage(id.getStage())
            .setTask(id.getTask())
            .build());
  }

  private static void addConsumers(@Nullable Task producer, Set<String> workers) {
    for (Stage.Link link : requireNonNull(producer).stage().outputs()) {
      Collection<Attempt> consumers =
          link.isOneToOne()
              ? link.consumer().task(producer.index()).attempts()
              : link.consumer().attempts();
      consumers.forEach(consumer -> workers.add(consumer.worker()));
    }
  }

  private void order(String worker, boolean afterWrite, List<Runnable> todo) {
    WorkerSession session = sessions.get(worker);
    if (session == null) {
      return;
    }
    for (Orders orders : session.due(state, afterWrite)) {
      FromMaster message = FromMaster.newBuilder().setOrders(orders).build();
      todo.add(() -> session.line().send(message));
    }
    if (state.workers().get(worker) == null) {
      sessions.remove(worker);
    }
  }

  private void provide(Command command, List<Event> events, List<Runnable> todo) {
    Set<String> released = new LinkedHashSet<>();
    if (command.hasRecordExit()) {
      released.add(command.getRecordExit().getWorker());
    }
    if (command.hasAttachWorker()) {
      todo.add(() -> effects.attached(command.getAttachWorker().getReport().getWorker()));
    } else if (command.getWorkerReport().hasIdleCores()) {
      todo.add(() -> effects.measured(command.getWorkerReport()));
    }
    events.stream()
        .filter(Event::hasWorkerLost)
        .forEach(event -> released.add(event.getWorkerLost().getWorker()));
    List<Backlog.Demand> wanted = events.isEmpty() ? demand : Backlog.demand(state, policy);
    if (!released.isEmpty() || !wanted.equals(demand)) {
      demand = wanted;
      todo.add(() -> effects.provide(List.copyOf(released), wanted));
    }
  }

  private void archive(List<Runnable> todo) {
    archiving.removeIf(id -> requireNonNull(state.job(id)).isArchived());
    for (Job job : state.activeJobs()) {
      if (job.isFinished() && archiving.add(job.id())) {
        MasterLoop.FinishedJob finished =
            new MasterLoop.FinishedJob(
                job.id(),
                job.spec().getHistoryFolder(),
                job.masterPosition(),
                job.submitPosition(),
                state.position());
        todo.add(() -> effects.archive(finished));
      }
    }
  }

  private @Nullable Snapshot snapshotIfDue() {
    // A job that a session retains weighs in a snapshot too.
    long tasks = 2L * (state.jobs().size() - state.activeJobs().size());
    for (Job job : state.activeJobs()) {
      for (Stage stage : job.stages()) {
        tasks += stage.spec().getTasks();
      }
    }
    if (state.position() - snapshotPosition
        < MasterLoop.Setting.eventsBetweenSnapshots(snapshotInterval, tasks)) {
      return null;
    }
    snapshotPosition = state.position();
    return Snapshots.take(state);
  }
}
