package dev.reprise.engine.command;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.command.StageOrder.Declared;
import dev.reprise.events.speculation.PeerPolicy;
import dev.reprise.events.speculation.SpeculationPolicy;
import dev.reprise.proto.Edge;
import dev.reprise.proto.ProgramCall;
import dev.reprise.proto.StageSpec;
import dev.reprise.state.JobSpecs;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the stages of a {@code job.json}. */
final class StageFields {

  private static final List<String> STAGE_FIELDS =
      List.of(
          "name",
          "tasks",
          "command",
          "shell",
          "env",
          "after",
          "afterEach",
          "attempts",
          "timeoutSeconds",
          "maxRunning",
          "speculate");

  private StageFields() {}

  /**
   * Producers come first.
   *
   * @param common what the job says of all its programs
   */
  static List<StageSpec> read(Json stages, ProgramCall common) throws RefusedException {
    if (stages.items().size() > JobSpecs.MAX_STAGES) {
      throw stages.fault(
          "lists " + stages.items().size() + " stages; the limit is " + JobSpecs.MAX_STAGES);
    }
    Map<String, Declared> declared = new LinkedHashMap<>();
    long tasks = 0;
    long bytes = 0;
    for (Json place : stages.items()) {
      Declared stage = declare(place, common);
      if (declared.put(stage.spec().getName(), stage) != null) {
        throw place.fault("has the name of an earlier stage");
      }
      tasks += stage.spec().getTasks();
      bytes += stage.spec().getSerializedSize();
      if (tasks > JobSpecs.MAX_TASKS) {
        throw place.fault(
            "brings the job to " + tasks + " tasks; the limit is " + JobSpecs.MAX_TASKS);
      }
      if (bytes > JobSpecs.MAX_BYTES) {
        throw place.fault(
            "brings the job's description past its limit of " + JobSpecs.MAX_BYTES + " bytes");
      }
    }
    return StageOrder.of(declared);
  }

  private static Declared declare(Json place, ProgramCall common) throws RefusedException {
    Map<String, Json> fields = place.fields(STAGE_FIELDS);
    StageSpec.Builder stage =
        StageSpec.newBuilder()
            .setRunner(CommandRunner.NAME)
            .setTasks(1)
            .setMaxAttempts(JobSpecs.DEFAULT_ATTEMPTS);
    ProgramCall.Builder call = common.toBuilder();
    Map<String, Json> producers = new HashMap<>();
    for (String name : STAGE_FIELDS) {
      Json value = fields.get(name);
      if (value != null) {
        switch (name) {
          case "name" -> stage.setName(stageName(value));
          case "tasks" -> stage.setTasks(value.number(0, JobSpecs.MAX_TASKS));
          case "command" -> addArguments(value, call);
          case "shell" ->
              call.setIsShell(true)
                  .addArguments("/bin/sh")
                  .addArguments("-c")
                  .addArguments(value.string());
          case "env" -> addVariables(value, call);
          case "after" -> addEdges(value, Edge.Kind.ALL_TO_ALL, stage, producers);
          case "afterEach" -> addEdges(value, Edge.Kind.ONE_TO_ONE, stage, producers);
          case "attempts" -> stage.setMaxAttempts(value.number(1, 100));
          case "timeoutSeconds" ->
              stage.setTimeoutMillis(1_000L * value.number(0, Integer.MAX_VALUE));
          case "maxRunning" -> stage.setRunningLimit(value.number(1, JobSpecs.MAX_TASKS));
          default -> {
            if (value.bool()) {
              stage.setSpeculation(SpeculationPolicy.defaults(PeerPolicy.NAME));
            }
          }
        }
      }
    }
    if (stage.getName().isEmpty()) {
      throw place.fault("needs a name");
    }
    if (fields.containsKey("command") == fields.containsKey("shell")) {
      throw place.fault("needs either a command or a shell line");
    }
    return new Declared(stage.setPayload(call.build().toByteString()).build(), producers);
  }

  /** It becomes the name of a folder. */
  private static String stageName(Json value) throws RefusedException {
    if (!value.string().matches("[\\p{L}\\p{N}][\\p{L}\\p{M}\\p{N}_. -]{0,59}")) {
      throw value.fault(
          "must be 1 to 60 letters, digits, spaces, dots, dashes and underscores, and begin with a letter or digit");
    }
    return value.string();
  }

  private static void addArguments(Json command, ProgramCall.Builder call) throws RefusedException {
    if (command.isString()) {
      throw command.fault(
          "must be a list of the program and its arguments; for a line that a shell reads, use shell");
    }
    if (command.items().isEmpty()) {
      throw command.fault("needs a program");
    }
    for (Json argument : command.items()) {
      call.addArguments(argument.string());
    }
  }

  private static void addEdges(
      Json names, Edge.Kind kind, StageSpec.Builder stage, Map<String, Json> producers)
      throws RefusedException {
    for (Json name : names.isString() ? List.of(names) : names.items()) {
      if (producers.put(name.string(), name) != null) {
        throw name.fault("names " + Json.quote(name.string()) + " a second time");
      }
      stage.addInputs(Edge.newBuilder().setFrom(name.string()).setKind(kind));
    }
  }

  static void addVariables(Json variables, ProgramCall.Builder call) throws RefusedException {
    for (Map.Entry<String, Json> variable : variables.entries().entrySet()) {
      if (!variable.getKey().matches("[^=\\x00]+")) {
        throw variable.getValue().fault("is no name for a variable");
      }
      call.putEnvironment(variable.getKey(), variable.getValue().string());
    }
  }
}
