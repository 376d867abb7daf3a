package dev.reprise.decide;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.reprise.proto.AttachWorker;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptReport;
import dev.reprise.proto.Command;
import dev.reprise.proto.CountNodes;
import dev.reprise.proto.Edge;
import dev.reprise.proto.Estimate;
import dev.reprise.proto.Event;
import dev.reprise.proto.Failure;
import dev.reprise.proto.Host;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.KillJob;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.ProposeTwins;
import dev.reprise.proto.RecordExit;
import dev.reprise.proto.RecordLaunch;
import dev.reprise.proto.RecordNodeLoss;
import dev.reprise.proto.SpeculationSpec;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.StageSpec.Role;
import dev.reprise.proto.StartMaster;
import dev.reprise.proto.StopAttempt;
import dev.reprise.proto.Straggler;
import dev.reprise.proto.TaskId;
import dev.reprise.proto.Tick;
import dev.reprise.proto.WorkerReport;
import dev.reprise.state.Attempt;
import dev.reprise.state.Events;
import dev.reprise.state.Job;
import dev.reprise.state.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Drives the rules as a master and its workers would, and shows the events as short lines. */
final class Scenario {
  static final String JOB = "job";
  static final String POOL = "pool";
  static final Policy POLICY = Policy.DEFAULT;
  static final long REMAINING_MILLIS = 90_000;

  final State state = new State();
  private final List<String> lines = new ArrayList<>();
  private Policy policy = POLICY;
  private Decision last;
  private long now = 1_000_000;

  Scenario(StageSpec.Builder... stages) {
    this(job -> {}, stages);
  }

  Scenario(Consumer<JobSpec.Builder> settings, StageSpec.Builder... stages) {
    JobSpec.Builder job = job(stages).toBuilder();
    settings.accept(job);
    restartMaster();
    when(Command.newBuilder().setSubmitJob(job));
  }

  private Scenario(Policy policy) {
    under(policy).restartMaster();
  }

  static Scenario withoutJob() {
    return new Scenario(POLICY);
  }

  Scenario under(Policy next) {
    policy = next;
    return this;
  }

  Policy policy() {
    return policy;
  }

  static StageSpec.Builder speculating(StageSpec.Builder stage) {
    return stage.setSpeculation(SpeculationSpec.newBuilder().setPolicy("any").setCap(10));
  }

  static JobSpec job(StageSpec.Builder... stages) {
    JobSpec.Builder job =
        JobSpec.newBuilder().setId(JOB).addPools(PoolSpec.newBuilder().setName(POOL));
    Stream.of(stages).forEach(job::addStages);
    return job.build();
  }

  static StageSpec.Builder stage(String name, int tasks) {
    return StageSpec.newBuilder().setName(name).setTasks(tasks).setPool(POOL).setMaxAttempts(4);
  }

  static StageSpec.Builder maps(int tasks) {
    return stage("map", tasks);
  }

  static StageSpec.Builder reduces(int tasks, int unfinishedMaps) {
    return stage("reduce", tasks)
        .addInputs(
            Edge.newBuilder()
                .setFrom("map")
                .setReadsNodeData(true)
                .setUnfinishedAtStart(unfinishedMaps));
  }

  static StageSpec.Builder control(Role role) {
    return stage(role.name().toLowerCase(Locale.ROOT), 1).setRole(role);
  }

  Scenario when(Command.Builder command) {
    last = Decider.decide(state, command.build(), policy, now);
    last.events().stream()
        .map(Scenario::lineOf)
        .filter(line -> !line.isEmpty())
        .forEach(lines::add);
    return this;
  }

  /** Forgets the events so far, which were only the setting. */
  Scenario given() {
    lines.clear();
    return this;
  }

  /** Checks the events of attempts, tasks and the job since the last check. */
  Scenario then(String... expected) {
    assertThat(lines).containsExactly(expected);
    return given();
  }

  Decision last() {
    return last;
  }

  Job job() {
    return state.job(JOB);
  }

  int demand() {
    return Backlog.demand(state).stream().mapToInt(Backlog.Demand::workers).sum();
  }

  Scenario restartMaster() {
    return when(Command.newBuilder().setStartMaster(StartMaster.newBuilder().setEpoch(1)));
  }

  /** Lets time pass without a master. */
  Scenario outage(long millis) {
    now += millis;
    return this;
  }

  Scenario ticks(long millis) {
    for (long passed = 0; passed < millis; passed += 1_000) {
      outage(1_000).when(Command.newBuilder().setTick(Tick.getDefaultInstance()));
    }
    return this;
  }

  /** Each worker is on a node of its own name. */
  Scenario workers(String... ids) {
    Stream.of(ids).forEach(id -> attach(WorkerReport.newBuilder().setWorker(id)));
    return this;
  }

  /** Attaches again, holding what the master gave it. */
  Scenario reattach(String worker) {
    return attach(report(worker, held -> {}));
  }

  Scenario onNodes(int count) {
    return when(Command.newBuilder().setCountNodes(CountNodes.newBuilder().setNodes(count)));
  }

  Scenario launched(String worker, Host host) {
    return when(
        Command.newBuilder()
            .setRecordLaunch(
                RecordLaunch.newBuilder()
                    .setWorker(worker)
                    .setNode(worker)
                    .setPool(POOL)
                    .setHost(host)));
  }

  Scenario workerOn(String worker, String node) {
    return attach(WorkerReport.newBuilder().setWorker(worker), node, POOL);
  }

  Scenario workerIn(String worker, String pool) {
    return attach(WorkerReport.newBuilder().setWorker(worker), worker, pool);
  }

  Scenario attach(WorkerReport.Builder report) {
    return attach(report, report.getWorker(), POOL);
  }

  private Scenario attach(WorkerReport.Builder report, String node, String pool) {
    return when(
        Command.newBuilder()
            .setAttachWorker(
                AttachWorker.newBuilder()
                    .setNode(node)
                    .setPool(pool)
                    .setSlots(1)
                    .setReport(report)));
  }

  Attempt attemptOn(String worker) {
    return state.workers().get(worker).attempts().get(0);
  }

  WorkerReport.Builder report(String worker, Consumer<AttemptReport.Builder> news) {
    AttemptReport.Builder held = AttemptReport.newBuilder().setAttempt(attemptOn(worker).id());
    news.accept(held);
    return WorkerReport.newBuilder()
        .setWorker(worker)
        .setLastLaunch(attemptOn(worker).startPosition())
        .addAttempts(held);
  }

  Scenario reports(String worker, Consumer<AttemptReport.Builder> news) {
    return when(Command.newBuilder().setWorkerReport(report(worker, news)));
  }

  Scenario succeeds(String... workers) {
    Stream.of(workers).forEach(worker -> reports(worker, held -> held.setResult(ByteString.EMPTY)));
    return this;
  }

  Scenario fails(String worker, String reason) {
    return reports(worker, held -> held.setFailure(Failure.newBuilder().setReason(reason)));
  }

  Scenario asksToCommit(String worker) {
    return reports(worker, held -> held.setWantsCommit(true));
  }

  Scenario dies(String worker) {
    return exits(worker, true, true);
  }

  /** As YARN reports preemption or a lost node: without proof of death. */
  Scenario isTakenAway(String worker) {
    return exits(worker, false, false);
  }

  private Scenario exits(String worker, boolean proven, boolean blamed) {
    return when(
        Command.newBuilder()
            .setRecordExit(
                RecordExit.newBuilder()
                    .setWorker(worker)
                    .setReason("exited")
                    .setProvesDeath(proven)
                    .setBlamesAttempts(blamed)));
  }

  /** Proposes twins for the maps on these workers, and for no others. */
  Scenario straggles(String... workers) {
    ProposeTwins.Builder proposal = ProposeTwins.newBuilder().setJob(JOB).setStage("map");
    Stream.of(workers)
        .forEach(
            worker ->
                proposal.addStragglers(
                    Straggler.newBuilder()
                        .setAttempt(attemptOn(worker).id())
                        .setEstimate(Estimate.newBuilder().setRemainingMillis(REMAINING_MILLIS))));
    return when(Command.newBuilder().setProposeTwins(proposal));
  }

  Scenario stops(String stage, int task, int number, boolean fails) {
    return when(
        Command.newBuilder()
            .setStopAttempt(
                StopAttempt.newBuilder()
                    .setAttempt(
                        AttemptId.newBuilder()
                            .setJob(JOB)
                            .setStage(stage)
                            .setTask(task)
                            .setNumber(number))
                    .setFails(fails)
                    .setReason("by hand")));
  }

  Scenario losesNode(String node) {
    return when(Command.newBuilder().setRecordNodeLoss(RecordNodeLoss.newBuilder().setNode(node)));
  }

  Scenario kill() {
    return when(
        Command.newBuilder().setKillJob(KillJob.newBuilder().setJob(JOB).setReason("by hand")));
  }

  private static String lineOf(Event event) {
    AttemptId attempt = Events.attemptOf(event);
    String name = attempt == null ? "" : Events.describe(attempt).replace(" attempt ", ".");
    return switch (event.getKindCase()) {
      case ATTEMPT_STARTED -> "start " + name + " on " + event.getAttemptStarted().getWorker();
      case ATTEMPT_ADOPTED -> "adopt " + name;
      case COMMIT_GRANTED -> "grant " + name;
      case ATTEMPT_SUCCEEDED -> "succeed " + name;
      case ATTEMPT_FAILED -> "fail " + name;
      case ATTEMPT_KILLED -> "kill " + name;
      case ATTEMPT_STOPPED -> "stopped " + name + " " + event.getAttemptStopped().getEvidence();
      case TASK_FAILED -> "task failed " + taskOf(event.getTaskFailed().getTask());
      case TASK_REOPENED -> "reopen " + taskOf(event.getTaskReopened().getTask());
      case TASK_RESTORED -> "restore " + taskOf(event.getTaskRestored().getTask());
      case JOB_STOPPING -> "stopping " + event.getJobStopping().getVerdict();
      case JOB_FINISHED -> "finished " + event.getJobFinished().getState();
      default -> "";
    };
  }

  private static String taskOf(TaskId task) {
    return task.getStage() + " " + task.getTask();
  }
}
