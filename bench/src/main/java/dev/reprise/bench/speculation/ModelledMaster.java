package dev.reprise.bench.speculation;

import static java.util.Objects.requireNonNull;

import dev.reprise.decide.Decider;
import dev.reprise.decide.Policy;
import dev.reprise.proto.AttachWorker;
import dev.reprise.proto.AttemptReport;
import dev.reprise.proto.Command;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.SpeculationSpec;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.StartMaster;
import dev.reprise.proto.Tick;
import dev.reprise.proto.WorkerReport;
import dev.reprise.state.Attempt;
import dev.reprise.state.Job;
import dev.reprise.state.State;
import java.util.function.Consumer;
import java.util.function.Function;

/** The real rules and operator, with one job of one stage, on a clock that the caller sets. */
final class ModelledMaster {
  static final String POOL = "pool";

  final State state = new State();
  long now = 1;

  /** Hadoop's defaults. The empty policy is none. */
  static StageSpec.Builder stage(int tasks, String policy) {
    return StageSpec.newBuilder()
        .setName("map")
        .setPool(POOL)
        .setTasks(tasks)
        .setMaxAttempts(4)
        .setTimeoutMillis(600_000)
        .setSpeculation(
            SpeculationSpec.newBuilder()
                .setPolicy(policy)
                .setCap(10)
                .setCapOfAllTasks(0.01)
                .setCapOfRunningTasks(0.1)
                .setRestMillis(1_000)
                .setRestAfterTwinMillis(15_000));
  }

  private final Consumer<Event> observer;

  ModelledMaster(StageSpec.Builder stage, Function<State, Consumer<Event>> observer) {
    this.observer = observer.apply(state);
    decide(Command.newBuilder().setStartMaster(StartMaster.getDefaultInstance()));
    decide(
        Command.newBuilder()
            .setSubmitJob(
                JobSpec.newBuilder()
                    .setId("job")
                    .addPools(PoolSpec.newBuilder().setName(POOL))
                    .addStages(stage)));
  }

  Job job() {
    return requireNonNull(state.job("job"));
  }

  void decide(Command.Builder command) {
    Decider.decide(state, command.build(), Policy.DEFAULT, now, observer);
  }

  void tick() {
    decide(Command.newBuilder().setTick(Tick.getDefaultInstance()));
  }

  void attach(String worker, String node) {
    decide(
        Command.newBuilder()
            .setAttachWorker(
                AttachWorker.newBuilder()
                    .setNode(node)
                    .setPool(POOL)
                    .setSlots(1)
                    .setReport(WorkerReport.newBuilder().setWorker(worker))));
  }

  void report(Attempt attempt, AttemptReport.Builder news) {
    decide(
        Command.newBuilder()
            .setWorkerReport(
                WorkerReport.newBuilder()
                    .setWorker(attempt.worker())
                    .addAttempts(news.setAttempt(attempt.id()).setBeats(now))));
  }
}
