package dev.reprise.engine.master;

import dev.reprise.decide.Backlog;
import dev.reprise.decide.Policy;
import dev.reprise.engine.wire.Peer;
import dev.reprise.events.GroupCommit;
import dev.reprise.events.speculation.Speculation;
import dev.reprise.proto.Command;
import dev.reprise.proto.Event;
import dev.reprise.proto.Snapshot;
import dev.reprise.proto.StartMaster;
import dev.reprise.proto.Tick;
import dev.reprise.proto.WorkerReport;
import dev.reprise.recovery.Journal;
import dev.reprise.state.State;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

/**
 * The one way through: commands, decisions, group commit, then effects and subscribers. It has no
 * thread, clock or socket of its own, so a simulation can supply them.
 */
public final class MasterLoop {
  /** What a loop asks of the world. Called on the writer's thread, so nothing here may block. */
  public interface Effects {
    /** See {@link ResourceProvider#update}. */
    void provide(List<String> released, List<Backlog.Demand> demand);

    /** See {@link ResourceProvider#attached}. */
    default void attached(String worker) {}

    /** See {@link ResourceProvider#measured}. */
    default void measured(WorkerReport report) {}

    /** See {@link ResourceProvider#room}. Called on the deciding thread. */
    default int room() {
      return Integer.MAX_VALUE;
    }

    /** Writes the job's own history, then posts a RecordArchive. */
    void archive(FinishedJob job);

    /** Hands durable events to subscribers. */
    void publish(List<Event> events);
  }

  /** A job to archive, and the positions between which its events lie. */
  public record FinishedJob(
      String id,
      String historyFolder,
      long masterPosition,
      long submitPosition,
      long lastPosition) {}

  /**
   * What a loop runs on.
   *
   * @param clock milliseconds since 1970
   * @param snapshotInterval the least number of events between two snapshots
   * @param trims whether the journal drops what no job in hand needs
   */
  public record Setting(
      Policy policy,
      int snapshotInterval,
      boolean trims,
      LongSupplier clock,
      Executor decider,
      Executor writer,
      Executor speculator) {
    public static final int DEFAULT_SNAPSHOT_INTERVAL = 50_000;

    /** About fifty small jobs, or half an hour of ticks. */
    public static final int SESSION_SNAPSHOT_INTERVAL = 2_000;

    /** A snapshot costs in proportion to the tasks, so a large job earns one more rarely. */
    public static long eventsBetweenSnapshots(int snapshotInterval, long tasks) {
      return Math.max(snapshotInterval, tasks / 2);
    }
  }

  private static final Logger LOG = LoggerFactory.getLogger(MasterLoop.class);
  private static final int MAX_UNWRITTEN_STEPS = 4_096;
  private static final int BATCH_BYTES = 4 << 20;

  private final Journal journal;
  private final State state;
  private final Setting setting;
  private final Effects effects;
  private final MasterCore core;
  private final Sinks.Many<Supplier<Step>> inbox =
      Sinks.unsafe().many().unicast().onBackpressureBuffer();
  private final Sinks.Many<Event> applied = Sinks.unsafe().many().unicast().onBackpressureError();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private final Set<Consumer<Throwable>> unanswered = ConcurrentHashMap.newKeySet();
  private final AtomicInteger ticksSinceWrite = new AtomicInteger();

  public MasterLoop(
      Journal.Recovered recovered, StartMaster whereabouts, Setting setting, Effects effects) {
    this.journal = recovered.journal();
    this.state = recovered.state();
    this.setting = setting;
    this.effects = effects;
    this.core =
        new MasterCore(
            recovered, setting.policy(), setting.snapshotInterval(), effects, applied::tryEmitNext);
    post(
        Command.newBuilder()
            .setStartMaster(whereabouts.toBuilder().setEpoch(journal.epoch()))
            .build());
  }

  /** Begins to decide. What was posted before has waited. */
  public void start() {
    // It may see events that are not yet durable, since its proposals are stored after them.
    applied
        .asFlux()
        .transform(Speculation.over(state, Schedulers.fromExecutor(setting.speculator())))
        .subscribe(
            assessment ->
                assessment
                    .proposal()
                    .ifPresent(twins -> post(Command.newBuilder().setProposeTwins(twins).build())),
            failure -> LOG.error("Going on without speculation", failure));
    inbox
        .asFlux()
        .publishOn(Schedulers.fromExecutor(setting.decider()), 32)
        .map(Supplier::get)
        .transform(GroupCommit.<Step>of(this::write, setting.writer(), MAX_UNWRITTEN_STEPS))
        .doOnNext(this::release)
        .subscribe(null, this::end, () -> end(null));
  }

  /** Completes when the loop has been stopped, and fails when it has lost its journal. */
  public CompletableFuture<Void> ended() {
    return ended;
  }

  /** Takes no more commands; those posted so far are still decided and stored. */
  public synchronized void stop() {
    var unused = inbox.tryEmitComplete();
  }

  /** For the results of effects, of which there cannot be more than there were effects. */
  public void post(Command command) {
    deliver(() -> decide(command, null, refusal -> {}));
  }

  /** Yields the reason for a refusal, or the empty string, once the answer is durable. */
  public CompletableFuture<String> ask(Command command) {
    return expect(answer -> decide(command, null, answer));
  }

  /** Reads the state on the deciding thread, and yields the result once that state is durable. */
  public <T> CompletableFuture<T> inspect(Function<State, T> reader) {
    return expect(
        answer -> {
          T result = reader.apply(state);
          return new Step(List.of(), false, null, List.of(() -> answer.accept(result)));
        });
  }

  private <T> CompletableFuture<T> expect(Function<Consumer<T>, Step> question) {
    CompletableFuture<T> answer = new CompletableFuture<>();
    Consumer<Throwable> onEnd = answer::completeExceptionally;
    unanswered.add(onEnd);
    deliver(
        () ->
            question.apply(
                result -> {
                  unanswered.remove(onEnd);
                  answer.complete(result);
                }));
    if (ended.isDone()) {
      failUnanswered();
    }
    return answer;
  }

  /**
   * Posts a worker's attach or report, or the end of its line. A line that sends its next only
   * after {@code taken} has run keeps the inbox bounded.
   */
  public void post(Command command, Peer line, Runnable taken) {
    deliver(
        () -> {
          taken.run();
          return decide(command, line, refusal -> {});
        });
  }

  /** Ticks unless the last tick is still being written, so that timeouts pause during a stall. */
  public void tick() {
    if (ticksSinceWrite.getAndIncrement() == 0) {
      Command tick = Command.newBuilder().setTick(Tick.getDefaultInstance()).build();
      deliver(() -> decide(tick, null, refusal -> ticksSinceWrite.set(0)));
    }
  }

  /** Whether a tick has waited for the journal for more than a beat. */
  public boolean isStalled() {
    return ticksSinceWrite.get() > 1;
  }

  /** The lock makes many producers one. Mail that comes after the end is dropped. */
  private synchronized void deliver(Supplier<Step> mail) {
    var unused = inbox.tryEmitNext(mail);
  }

  private Step decide(Command command, @Nullable Peer line, Consumer<String> reply) {
    return core.step(command, line, reply, setting.clock().getAsLong());
  }

  private void write(List<Step> steps) throws IOException {
    List<Event> batch = new ArrayList<>();
    boolean sync = false;
    long bytes = 0;
    for (int index = 0; index < steps.size(); index++) {
      Step step = steps.get(index);
      batch.addAll(step.events());
      sync |= step.sync();
      for (Event event : step.events()) {
        bytes += event.getSerializedSize();
      }
      Snapshot snapshot = step.snapshot();
      if (!batch.isEmpty()
          && (snapshot != null || bytes >= BATCH_BYTES || index == steps.size() - 1)) {
        journal.append(batch, sync);
        batch.clear();
        sync = false;
        bytes = 0;
      }
      if (snapshot != null) {
        journal.snapshot(snapshot, setting.trims());
      }
    }
  }

  private void release(List<Step> steps) {
    List<Event> events = new ArrayList<>();
    steps.forEach(step -> events.addAll(step.events()));
    if (!events.isEmpty()) {
      effects.publish(events);
    }
    steps.forEach(step -> step.effects().forEach(Runnable::run));
  }

  private void end(@Nullable Throwable failure) {
    if (failure == null) {
      ended.complete(null);
    } else {
      ended.completeExceptionally(failure);
    }
    failUnanswered();
  }

  private void failUnanswered() {
    Throwable failure =
        ended
            .handle(
                (none, error) -> error == null ? new IOException("the master has stopped") : error)
            .join();
    for (Consumer<Throwable> onEnd : List.copyOf(unanswered)) {
      unanswered.remove(onEnd);
      onEnd.accept(failure);
    }
  }
}
