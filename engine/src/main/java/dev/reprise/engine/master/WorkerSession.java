package dev.reprise.engine.master;

import com.google.protobuf.ByteString;
import dev.reprise.engine.wire.Peer;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptReport;
import dev.reprise.proto.Grant;
import dev.reprise.proto.Input;
import dev.reprise.proto.Inputs;
import dev.reprise.proto.Launch;
import dev.reprise.proto.Orders;
import dev.reprise.proto.StageSnapshot;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.WorkerReport;
import dev.reprise.state.Attempt;
import dev.reprise.state.Stage;
import dev.reprise.state.State;
import dev.reprise.state.Summaries;
import dev.reprise.state.Task;
import dev.reprise.state.Worker;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What one line's worker has been told. Orders are the difference between that and the state, so a
 * new line, to this master or the next, finishes whatever was half done by the same path.
 */
final class WorkerSession {
  private static final int MAX_INPUT_BYTES = 1 << 20;
  private static final int NOT_TOLD = -1;

  /** How far the worker has been told of an attempt. */
  private static final class Told {
    final int[] inputs;
    long grantStamp = NOT_TOLD;

    Told(Attempt attempt) {
      inputs = new int[attempt.stage().inputs().size()];
      Arrays.fill(inputs, NOT_TOLD);
    }
  }

  private final Peer line;
  private final String workerId;
  private final Map<Attempt, Told> told = new HashMap<>();
  private final List<AttemptId> drops = new ArrayList<>();
  private long stamp;
  private boolean toldLiveJobs;

  WorkerSession(Peer line, String workerId) {
    this.line = line;
    this.workerId = workerId;
  }

  Peer line() {
    return line;
  }

  boolean isStale(WorkerReport report) {
    return report.getStamp() <= stamp;
  }

  /** A job has ended, so the next orders say again which have not. */
  void jobEnded() {
    toldLiveJobs = false;
  }

  /** Notes what the worker holds. Call it after the report has been decided on. */
  void heard(WorkerReport report, State state) {
    stamp = report.getStamp();
    for (AttemptReport held : report.getAttemptsList()) {
      Attempt attempt = state.attempt(held.getAttempt());
      if (attempt != null && attempt.worker().equals(workerId)) {
        told.computeIfAbsent(attempt, Told::new);
      } else if (held.hasResult() || held.hasFailure()) {
        drops.add(held.getAttempt());
      }
    }
  }

  /**
   * The orders that are due.
   *
   * @param afterWrite whether they will wait for a write. Only then may they renew a lease, since
   *     only a write shows that this master has not been replaced.
   */
  List<Orders> due(State state, boolean afterWrite) {
    List<Orders> due = new ArrayList<>();
    Orders.Builder orders = Orders.newBuilder().addAllDrops(drops);
    drops.clear();
    if (!toldLiveJobs) {
      toldLiveJobs = true;
      orders.setLiveJobs(Summaries.liveJobs(state));
    }
    Worker worker = state.workers().get(workerId);
    told.keySet().removeIf(attempt -> !attempt.isRunning());
    List<Inputs> inputs = new ArrayList<>();
    for (Attempt attempt : worker == null ? List.<Attempt>of() : worker.attempts()) {
      if (!attempt.isRunning()) {
        continue;
      }
      if (!told.containsKey(attempt)) {
        orders.addLaunches(launchOf(attempt));
      }
      Told known = told.computeIfAbsent(attempt, Told::new);
      if (attempt.holdsGrant() && afterWrite && known.grantStamp < stamp) {
        known.grantStamp = stamp;
        orders.addGrants(
            Grant.newBuilder()
                .setAttempt(attempt.id())
                .setStamp(stamp)
                .setLeaseMillis(attempt.leaseMillis()));
      }
      if (!attempt.isCleanup()) {
        addInputs(attempt, known, inputs);
      }
    }
    orders.setShutDown(worker == null || (worker.isRetired() && !worker.hasRunningAttempt()));
    Orders first = orders.build();
    if (first.getSerializedSize() > 0) {
      due.add(first);
    }
    inputs.forEach(news -> due.add(Orders.newBuilder().addInputs(news).build()));
    return due;
  }

  private static Launch launchOf(Attempt attempt) {
    Stage stage = attempt.stage();
    StageSpec spec = stage.spec();
    return Launch.newBuilder()
        .setAttempt(attempt.id())
        .setPosition(attempt.startPosition())
        .setRunner(spec.getRunner())
        .setJobPayload(stage.job().spec().getPayload())
        .setTaskPayload(
            spec.getTaskPayloadsCount() == 0
                ? ByteString.EMPTY
                : spec.getTaskPayloads(attempt.task().index()))
        .setJobPosition(stage.job().submitPosition())
        .addAllJobFiles(stage.job().spec().getFilesList())
        .setTasks(spec.getTasks())
        .setStagePayload(spec.getPayload())
        .setFollowsGrant(attempt.followsGrant())
        .setVerdict(stage.job().verdict())
        .setProducers(
            stage.inputs().stream()
                .mapToInt(link -> link.isOneToOne() ? 1 : link.producer().spec().getTasks())
                .sum())
        .build();
  }

  private static void addInputs(Attempt attempt, Told known, List<Inputs> messages) {
    Inputs.Builder message = Inputs.newBuilder().setAttempt(attempt.id());
    int bytes = 0;
    for (int edge = 0; edge < known.inputs.length; edge++) {
      for (Task producer : news(attempt, known, edge)) {
        Input input = inputFrom(producer);
        message.addInputs(input);
        bytes += input.getSerializedSize();
        if (bytes >= MAX_INPUT_BYTES) {
          messages.add(message.build());
          message.clearInputs();
          bytes = 0;
        }
      }
    }
    if (bytes > 0) {
      messages.add(message.build());
    }
  }

  private static List<Task> news(Attempt attempt, Told known, int edge) {
    Stage.Link link = attempt.stage().inputs().get(edge);
    List<Task> changes = link.producer().changes();
    int from = known.inputs[edge];
    known.inputs[edge] = changes.size();
    if (!link.isOneToOne()) {
      return changes.subList(Math.max(0, from), changes.size());
    }
    Task own = link.producer().task(attempt.task().index());
    return from == NOT_TOLD || changes.subList(from, changes.size()).contains(own)
        ? List.of(own)
        : List.of();
  }

  private static Input inputFrom(Task producer) {
    Task.Output output = producer.output();
    Input.Builder input =
        Input.newBuilder().setProducer(producer.attemptId(output == null ? 0 : output.attempt()));
    if (producer.state() == StageSnapshot.TaskState.SUCCEEDED && output != null) {
      return input.setNode(output.node()).setResult(output.result()).build();
    }
    return input.setState(producer.isOpen() ? Input.State.LOST : Input.State.SKIPPED).build();
  }
}
