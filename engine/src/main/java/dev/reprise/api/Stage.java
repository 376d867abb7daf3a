package dev.reprise.api;

import com.google.protobuf.ByteString;
import dev.reprise.engine.embedded.JavaRunner;
import dev.reprise.events.speculation.PeerPolicy;
import dev.reprise.events.speculation.SpeculationPolicy;
import dev.reprise.proto.Edge;
import dev.reprise.proto.JavaCall;
import dev.reprise.proto.StageSpec;
import dev.reprise.state.JobSpecs;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Describes tasks that run the same code. Each method changes this stage and returns it. */
public final class Stage {

  private final StageSpec.Builder spec;
  private final JavaCall.Builder call = JavaCall.newBuilder();
  private final @Nullable Class<? extends Task> code;

  private Stage(String name, int tasks, String runner, @Nullable Class<? extends Task> code) {
    require(tasks >= 0, "a stage cannot have " + tasks + " tasks");
    this.spec =
        StageSpec.newBuilder()
            .setName(name)
            .setTasks(tasks)
            .setRunner(runner)
            .setMaxAttempts(JobSpecs.DEFAULT_ATTEMPTS);
    this.code = code;
  }

  /**
   * Tasks that each run an instance of the class.
   *
   * @throws IllegalArgumentException if a worker could not make one
   */
  public static Stage of(String name, int tasks, Class<? extends Task> code) {
    JavaRunner.constructorOf(code);
    Stage stage = new Stage(name, tasks, JavaRunner.NAME, code);
    stage.call.setClassName(code.getName());
    return stage;
  }

  /**
   * Tasks for the {@link dev.reprise.engine.TaskRunner} of that name, which each get the payload.
   */
  public static Stage ofRunner(String name, int tasks, String runner, byte[] payload) {
    Stage stage = new Stage(name, tasks, runner, null);
    stage.spec.setPayload(ByteString.copyFrom(payload));
    return stage;
  }

  /** Its tasks start when all tasks of that stage have succeeded, and get all their results. */
  public Stage after(String stage) {
    return after(stage, Edge.Kind.ALL_TO_ALL);
  }

  /**
   * Each task starts when the one of its index in that stage has succeeded, and gets its result.
   */
  public Stage afterEach(String stage) {
    return after(stage, Edge.Kind.ONE_TO_ONE);
  }

  private Stage after(String stage, Edge.Kind kind) {
    require(!call.getProducersList().contains(stage), "the stage is after '" + stage + "' already");
    spec.addInputs(Edge.newBuilder().setFrom(stage).setKind(kind));
    call.addProducers(stage);
    return this;
  }

  /** A value for {@link TaskScope#setting}. It is journalled, so it must be no secret. */
  public Stage set(String name, String value) {
    require(code != null, "a runner of your own has only its payload");
    call.putSettings(name, value);
    return this;
  }

  /** One for each task, for {@link TaskScope#payload}. */
  public Stage payloads(List<byte[]> payloads) {
    spec.clearTaskPayloads();
    payloads.forEach(payload -> spec.addTaskPayloads(ByteString.copyFrom(payload)));
    return this;
  }

  /** How many attempts of a task may fail before its job does. The default is 3. */
  public Stage attempts(int attempts) {
    require(attempts > 0, "a task needs at least one attempt");
    spec.setMaxAttempts(attempts);
    return this;
  }

  /** Fails an attempt that reports no progress for this long. By default none does. */
  public Stage timeout(Duration timeout) {
    require(timeout.toMillis() > 0, "a timeout must be positive");
    spec.setTimeoutMillis(timeout.toMillis());
    return this;
  }

  /** How many of its attempts may run at once. By default any number may. */
  public Stage maxRunning(int attempts) {
    require(attempts > 0, "at least one attempt must be allowed to run");
    spec.setRunningLimit(attempts);
    return this;
  }

  /** Gives a task that is much slower than its peers a second attempt beside the first. */
  public Stage speculate() {
    return speculate(PeerPolicy.NAME);
  }

  /**
   * Likewise by the {@link dev.reprise.events.speculation.SpeculationPolicy} of that name, which
   * the master must have.
   */
  public Stage speculate(String policy) {
    spec.setSpeculation(SpeculationPolicy.defaults(policy));
    return this;
  }

  StageSpec toSpec() {
    return code == null ? spec.build() : spec.setPayload(call.build().toByteString()).build();
  }

  @Nullable Class<? extends Task> code() {
    return code;
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
