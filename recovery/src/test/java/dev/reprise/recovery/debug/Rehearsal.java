package dev.reprise.recovery.debug;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.reprise.decide.Decider;
import dev.reprise.decide.Policy;
import dev.reprise.events.EventCursor;
import dev.reprise.events.speculation.Speculation;
import dev.reprise.proto.AttachWorker;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptReport;
import dev.reprise.proto.Command;
import dev.reprise.proto.CounterName;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.ProposeTwins;
import dev.reprise.proto.RecordExit;
import dev.reprise.proto.SpeculationSpec;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.StartMaster;
import dev.reprise.proto.Tick;
import dev.reprise.proto.WorkerReport;
import dev.reprise.recovery.LocalFolder;
import dev.reprise.recovery.source.HistorySource;
import dev.reprise.recovery.source.HistorySources;
import dev.reprise.state.Attempt;
import dev.reprise.state.State;
import dev.reprise.state.Worker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.stream.Stream;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

/** Runs the real rules and speculation over scripted attempts, one second at a time. */
public final class Rehearsal implements HistorySource {
  public static final String JOB = "job";

  /** How many seconds an attempt takes. If they are negative, it then fails. */
  public interface Script {
    int seconds(Attempt attempt);
  }

  public final List<Event> events = new ArrayList<>();

  private final State state = new State();
  private final Sinks.Many<Event> applied = Sinks.many().unicast().onBackpressureBuffer();
  private final Queue<ProposeTwins> proposals = new ArrayDeque<>();
  private final Map<AttemptId, Long> starts = new HashMap<>();
  private final List<String> nodes = new ArrayList<>();
  private long now = 1_700_000_000_000L;
  private int workers;

  public static StageSpec.Builder stage(String name, int tasks) {
    return StageSpec.newBuilder().setName(name).setPool("pool").setTasks(tasks).setMaxAttempts(4);
  }

  public static SpeculationSpec policy(String name) {
    return SpeculationSpec.newBuilder()
        .setPolicy(name)
        .setCap(10)
        .setRestMillis(1_000)
        .setRestAfterTwinMillis(15_000)
        .build();
  }

  public Rehearsal(StageSpec.Builder... stages) {
    applied
        .asFlux()
        .transform(Speculation.over(state, Schedulers.immediate()))
        .subscribe(assessment -> assessment.proposal().ifPresent(proposals::add));
    JobSpec.Builder job =
        JobSpec.newBuilder().setId(JOB).addPools(PoolSpec.newBuilder().setName("pool"));
    Stream.of(stages).forEach(job::addStages);
    decide(Command.newBuilder().setStartMaster(StartMaster.getDefaultInstance()));
    decide(Command.newBuilder().setSubmitJob(job));
  }

  /** From now on there is always one worker for each name, on the node of that name. */
  public Rehearsal workersOn(String... names) {
    nodes.addAll(List.of(names));
    replaceWorkers();
    return this;
  }

  public Rehearsal idle(int seconds) {
    return run(seconds, attempt -> Integer.MAX_VALUE);
  }

  public Rehearsal finish(Script script) {
    run(10_000, script);
    assertThat(state.job(JOB).isFinished()).isTrue();
    return this;
  }

  public Rehearsal run(int seconds, Script script) {
    for (int second = 0; second < seconds && !state.job(JOB).isFinished(); second++) {
      now += 1_000;
      for (Attempt attempt : state.job(JOB).attempts()) {
        report(attempt, attempt.isRunning() ? script.seconds(attempt) : -1);
      }
      decide(Command.newBuilder().setTick(Tick.getDefaultInstance()));
      while (!proposals.isEmpty()) {
        decide(Command.newBuilder().setProposeTwins(proposals.remove()));
      }
      replaceWorkers();
    }
    return this;
  }

  /** The workers outlive their master, and are heard again with the next. */
  public Rehearsal crashFor(int seconds) {
    now += 1_000L * seconds;
    decide(Command.newBuilder().setStartMaster(StartMaster.getDefaultInstance()));
    for (Worker worker : List.copyOf(state.workers().all())) {
      WorkerReport.Builder report = WorkerReport.newBuilder().setWorker(worker.id());
      worker.attempts().forEach(held -> report.addAttemptsBuilder().setAttempt(held.id()));
      attach(worker.node(), report);
    }
    return this;
  }

  private void report(Attempt attempt, int seconds) {
    float progress = (now - starts.get(attempt.id())) / (1_000f * Math.abs(seconds));
    AttemptReport.Builder news =
        AttemptReport.newBuilder().setAttempt(attempt.id()).setBeats(now).setProgress(progress);
    if (progress >= 1 && seconds > 0) {
      news.setResult(ByteString.EMPTY)
          .addCountersBuilder()
          .setName(CounterName.newBuilder().setGroup("tasks").setName("index"))
          .setValue(attempt.id().getTask());
    } else if (progress >= 1) {
      news.getFailureBuilder().setReason("Oops\n\tat work\nCaused by: a full disk\n\tat write");
    }
    decide(
        Command.newBuilder()
            .setWorkerReport(
                WorkerReport.newBuilder().setWorker(attempt.worker()).addAttempts(news)));
  }

  private void replaceWorkers() {
    List<String> wanted = new ArrayList<>(nodes);
    for (Worker worker : List.copyOf(state.workers().all())) {
      if (worker.isRetired() && !worker.hasRunningAttempt()) {
        decide(
            Command.newBuilder()
                .setRecordExit(
                    RecordExit.newBuilder().setWorker(worker.id()).setProvesDeath(true)));
      } else {
        wanted.remove(worker.node());
      }
    }
    wanted.forEach(node -> attach(node, WorkerReport.newBuilder().setWorker("w" + ++workers)));
  }

  private void attach(String node, WorkerReport.Builder report) {
    decide(
        Command.newBuilder()
            .setAttachWorker(
                AttachWorker.newBuilder()
                    .setNode(node)
                    .setPool("pool")
                    .setSlots(1)
                    .setReport(report)));
  }

  public void decide(Command.Builder command) {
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
          assertThat(applied.tryEmitNext(event)).isEqualTo(Sinks.EmitResult.OK);
        });
  }

  public JobView job() throws IOException {
    return Recording.of(this).jobs().get(0);
  }

  @Override
  public String name() {
    return "a rehearsal";
  }

  @Override
  public EventCursor after(long position) {
    return EventCursor.of(List.copyOf(events).stream().skip(position));
  }

  /** A journal that the simulation wrote, with restarts, resets, lost output or twins. */
  public static HistorySource stored(String name) {
    return HistorySources.ofJournal(
        name, new LocalFolder(Path.of("src/test/resources", name, "journal")));
  }
}
