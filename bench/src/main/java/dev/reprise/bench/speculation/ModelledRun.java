package dev.reprise.bench.speculation;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.reprise.decide.Backlog;
import dev.reprise.decide.Policy;
import dev.reprise.events.speculation.Speculation;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptReport;
import dev.reprise.proto.AttemptStarted;
import dev.reprise.proto.Command;
import dev.reprise.proto.CountNodes;
import dev.reprise.proto.Event;
import dev.reprise.proto.ProposeTwins;
import dev.reprise.proto.RecordExit;
import dev.reprise.proto.RecordLaunch;
import dev.reprise.proto.StageSpec;
import dev.reprise.state.Attempt;
import dev.reprise.state.Events;
import dev.reprise.state.State;
import dev.reprise.state.Worker;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

/** One scenario under one policy: workers that start, report once a second, and exit. */
final class ModelledRun {
  /** Wasted time is that of attempts that were killed or failed. */
  record Outcome(double seconds, double wastedSeconds, int twins) {}

  private static final int STEP_MILLIS = 100;
  private static final int SECOND = 1_000;

  private record Container(int node, long readyAt) {}

  private record Running(Scenario.Course course, long start) {}

  private final Scenario scenario;
  private final ModelledMaster master;
  private final SplittableRandom random;
  private final Map<String, Container> containers = new LinkedHashMap<>();
  private final Map<AttemptId, Running> running = new HashMap<>();
  private final Deque<ProposeTwins> proposals = new ArrayDeque<>();
  private int launches;
  private long wastedMillis;
  private int twins;

  private ModelledRun(Scenario scenario, String policy) {
    this.scenario = scenario;
    this.random = new SplittableRandom(scenario.seed);
    StageSpec.Builder stage = ModelledMaster.stage(scenario.tasks, policy);
    IntStream.range(0, scenario.tasks).forEach(task -> stage.addTaskSizes(scenario.sizeOf(task)));
    master = new ModelledMaster(stage, this::observe);
  }

  static Outcome of(Scenario scenario, String policy) {
    return new ModelledRun(scenario, policy).run();
  }

  private Consumer<Event> observe(State state) {
    Sinks.Many<Event> events = Sinks.many().unicast().onBackpressureError();
    var unused =
        events
            .asFlux()
            .transform(Speculation.over(state, Schedulers.immediate()))
            .subscribe(assessment -> assessment.proposal().ifPresent(proposals::add));
    return event -> {
      events.tryEmitNext(event).orThrow();
      account(event);
    };
  }

  private void account(Event event) {
    if (event.hasAttemptStarted()) {
      AttemptStarted started = event.getAttemptStarted();
      AttemptId id = started.getAttempt();
      running.put(
          id,
          new Running(
              scenario.courseOf(id.getTask(), id.getNumber(), Integer.parseInt(started.getNode())),
              event.getTime()));
      twins += started.hasEstimate() ? 1 : 0;
    } else if (event.hasAttemptKilled() || event.hasAttemptFailed()) {
      wastedMillis +=
          event.getTime() - requireNonNull(running.get(Events.attemptOf(event))).start();
    }
  }

  private Outcome run() {
    master.decide(
        Command.newBuilder().setCountNodes(CountNodes.newBuilder().setNodes(scenario.nodes)));
    for (long step = 0; !master.job().isFinished(); step++) {
      master.now += STEP_MILLIS;
      List.copyOf(containers.keySet()).forEach(this::advance);
      if (step % (SECOND / STEP_MILLIS) == 0) {
        master.tick();
      }
      while (!proposals.isEmpty()) {
        master.decide(Command.newBuilder().setProposeTwins(proposals.remove()));
      }
      Backlog.demand(master.state, Policy.DEFAULT).forEach(this::launch);
    }
    return new Outcome(
        master.job().finishTime() / (double) SECOND, wastedMillis / (double) SECOND, twins);
  }

  private void advance(String id) {
    Container container = requireNonNull(containers.get(id));
    Worker worker = master.state.workers().get(id);
    if (worker == null || (worker.isRetired() && !worker.hasRunningAttempt())) {
      containers.remove(id);
      master.decide(
          Command.newBuilder()
              .setRecordExit(RecordExit.newBuilder().setWorker(id).setProvesDeath(true)));
    } else if (worker.isStarting()) {
      if (master.now >= container.readyAt()) {
        master.attach(id, worker.node());
      }
    } else {
      worker.attempts().forEach(this::work);
    }
  }

  private void work(Attempt attempt) {
    Running run = requireNonNull(running.get(attempt.id()));
    long elapsed = master.now - run.start();
    double work = run.course().workAfter(elapsed);
    boolean isSilent = run.course().fallsSilent() && work >= run.course().stopAt() - 1e-9;
    if (work >= 1) {
      master.report(attempt, AttemptReport.newBuilder().setResult(ByteString.EMPTY));
    } else if (elapsed % SECOND == 0 && !isSilent) {
      master.report(attempt, AttemptReport.newBuilder().setProgress(run.course().progressAt(work)));
    }
  }

  /** On the emptiest node that is allowed, as YARN spreads containers; a start takes 2 to 4 s. */
  private void launch(Backlog.Demand demand) {
    while (containers.size() < demand.workers()) {
      Optional<Integer> node =
          IntStream.range(0, scenario.nodes)
              .filter(scenario::hasNode)
              .filter(
                  candidate ->
                      load(candidate) < scenario.slotsPerNode
                          && !demand.blacklist().contains(Integer.toString(candidate)))
              .boxed()
              .min(Comparator.comparingLong(this::load));
      if (node.isEmpty()) {
        return;
      }
      String id = "worker-" + ++launches;
      containers.put(
          id, new Container(node.get(), master.now + random.nextInt(2 * SECOND, 4 * SECOND)));
      master.decide(
          Command.newBuilder()
              .setRecordLaunch(
                  RecordLaunch.newBuilder()
                      .setWorker(id)
                      .setNode(node.get().toString())
                      .setPool(ModelledMaster.POOL)));
    }
  }

  private long load(int node) {
    return containers.values().stream().filter(container -> container.node() == node).count();
  }
}
