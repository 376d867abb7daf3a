package dev.reprise.events.speculation;

import com.google.protobuf.ByteString;
import dev.reprise.decide.Decider;
import dev.reprise.decide.Policy;
import dev.reprise.proto.AttachWorker;
import dev.reprise.proto.AttemptId;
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
import dev.reprise.state.State;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/** Writes the history of a job whose attempts advance as a test says, one second at a time. */
final class Playback {
  /** An attempt's progress after some seconds. From 1 it has succeeded; NaN is silence. */
  interface Course {
    double progress(AttemptId attempt, double seconds);
  }

  final List<Event> events = new ArrayList<>();
  final State state = new State();
  private final Map<AttemptId, Long> starts = new HashMap<>();
  private long now = 1_000_000;

  static StageSpec.Builder stage(String name, int tasks) {
    return StageSpec.newBuilder()
        .setName(name)
        .setPool("pool")
        .setTasks(tasks)
        .setMaxAttempts(4)
        .setSpeculation(SpeculationSpec.newBuilder().setPolicy(PeerPolicy.NAME).setCap(10));
  }

  Playback(int workers, StageSpec.Builder... stages) {
    JobSpec.Builder job =
        JobSpec.newBuilder().setId("job").addPools(PoolSpec.newBuilder().setName("pool"));
    Stream.of(stages).forEach(job::addStages);
    decide(Command.newBuilder().setStartMaster(StartMaster.getDefaultInstance()));
    decide(Command.newBuilder().setSubmitJob(job));
    IntStream.range(0, workers)
        .forEach(worker -> attach(WorkerReport.newBuilder().setWorker("worker-" + worker)));
  }

  Playback run(int seconds, Course course) {
    for (int second = 0; second < seconds; second++) {
      now += 1_000;
      for (Attempt attempt : state.job("job").attempts()) {
        double progress = course.progress(attempt.id(), (now - starts.get(attempt.id())) / 1_000.0);
        if (!Double.isNaN(progress)) {
          AttemptReport.Builder news =
              AttemptReport.newBuilder()
                  .setAttempt(attempt.id())
                  .setBeats(now)
                  .setProgress((float) progress);
          decide(
              Command.newBuilder()
                  .setWorkerReport(
                      WorkerReport.newBuilder()
                          .setWorker(attempt.worker())
                          .addAttempts(progress >= 1 ? news.setResult(ByteString.EMPTY) : news)));
        }
      }
      decide(Command.newBuilder().setTick(Tick.getDefaultInstance()));
    }
    return this;
  }

  /** A minute without a master. The workers are heard again only with {@link #reattach}. */
  Playback crash() {
    now += 60_000;
    decide(Command.newBuilder().setStartMaster(StartMaster.getDefaultInstance()));
    return this;
  }

  Playback reattach() {
    for (Attempt attempt : state.job("job").attempts()) {
      attach(
          WorkerReport.newBuilder()
              .setWorker(attempt.worker())
              .addAttempts(AttemptReport.newBuilder().setAttempt(attempt.id())));
    }
    return this;
  }

  private void attach(WorkerReport.Builder report) {
    decide(
        Command.newBuilder()
            .setAttachWorker(
                AttachWorker.newBuilder()
                    .setNode(report.getWorker())
                    .setPool("pool")
                    .setSlots(1)
                    .setReport(report)));
  }

  void decide(Command.Builder command) {
    Decider.decide(
        state,
        command.build(),
        Policy.DEFAULT,
        now,
        event -> {
          events.add(event);
          if (event.hasAttemptStarted()) {
            starts.put(event.getAttemptStarted().getAttempt(), now);
          }
        });
  }

  /** The operator's verdicts on a replay of the history so far. */
  Flux<Assessment> verdicts() {
    return verdictsOn(Flux.fromIterable(events), new State());
  }

  static Flux<Assessment> verdictsOn(Flux<Event> events, State before) {
    return events
        .doOnNext(before::apply)
        .transform(Speculation.over(before, Schedulers.immediate()));
  }
}
