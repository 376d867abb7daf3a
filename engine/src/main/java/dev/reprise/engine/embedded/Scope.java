package dev.reprise.engine.embedded;

import com.google.protobuf.ByteString;
import dev.reprise.api.Task;
import dev.reprise.api.TaskScope;
import dev.reprise.engine.TaskContext;
import dev.reprise.engine.wire.Wire;
import dev.reprise.proto.Counter;
import dev.reprise.proto.CounterName;
import dev.reprise.proto.Input;
import dev.reprise.proto.JavaCall;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** An attempt's context in the plain types of the public API, which a relocated worker has too. */
public final class Scope implements TaskScope {
  private static final String COUNTER_GROUP = "job";

  private final TaskContext context;
  private final JavaCall call;
  private final Map<String, Long> counters = new ConcurrentHashMap<>();
  private @Nullable List<Input> inputs;
  private volatile long countersDue = System.nanoTime();

  Scope(TaskContext context, JavaCall call) {
    this.context = context;
    this.call = call;
  }

  /** Runs a task for a runner whose stage has a payload of its own. */
  public static ByteString run(TaskContext context, Task task) throws Exception {
    Scope scope = new Scope(context, JavaCall.getDefaultInstance());
    byte[] result = task.run(scope);
    scope.reportCounters();
    return result == null ? ByteString.EMPTY : ByteString.copyFrom(result);
  }

  @Override
  public String job() {
    return context.launch().getAttempt().getJob();
  }

  @Override
  public int index() {
    return context.launch().getAttempt().getTask();
  }

  @Override
  public int tasks() {
    return context.launch().getTasks();
  }

  @Override
  public int attempt() {
    return context.launch().getAttempt().getNumber();
  }

  @Override
  public String setting(String name) {
    if (!call.containsSettings(name)) {
      throw new IllegalArgumentException(
          "the stage has no setting '"
              + name
              + "', but "
              + new TreeSet<>(call.getSettingsMap().keySet()));
    }
    return call.getSettingsOrThrow(name);
  }

  @Override
  public byte[] payload() {
    return context.launch().getTaskPayload().toByteArray();
  }

  @Override
  public synchronized List<byte[]> inputs(String stage) throws InterruptedException {
    // Only the stage of a class lists its producers.
    if (!call.getClassName().isEmpty() && !call.getProducersList().contains(stage)) {
      throw new IllegalArgumentException(
          "the stage is not after '" + stage + "', but after " + call.getProducersList());
    }
    if (inputs == null) {
      inputs =
          context.awaitAllInputs().stream()
              .sorted(Comparator.comparingInt(input -> input.getProducer().getTask()))
              .toList();
    }
    return inputs.stream()
        .filter(input -> input.getProducer().getStage().equals(stage))
        .map(input -> input.getResult().toByteArray())
        .toList();
  }

  @Override
  public Path file(String name) throws IOException {
    return context.jobFolder().file(name);
  }

  @Override
  public void progress(double fraction, String status) {
    context.reportProgress((float) fraction, status);
    // A task may call this for each record, and the worker reports once a beat.
    if (System.nanoTime() - countersDue >= 0) {
      countersDue = System.nanoTime() + Wire.BEAT.toNanos() / 2;
      reportCounters();
    }
  }

  @Override
  public void count(String counter, long amount) {
    counters.merge(counter, amount, Long::sum);
  }

  void reportCounters() {
    if (!counters.isEmpty()) {
      context.reportCounters(
          counters.entrySet().stream()
              .map(
                  counter ->
                      Counter.newBuilder()
                          .setName(
                              CounterName.newBuilder()
                                  .setGroup(COUNTER_GROUP)
                                  .setName(counter.getKey()))
                          .setValue(counter.getValue())
                          .build())
              .toList());
    }
  }

  @Override
  public boolean isCancelled() {
    return context.isCancelled();
  }

  @Override
  public void awaitCommit() throws InterruptedException {
    context.awaitCommitGrant();
  }
}
