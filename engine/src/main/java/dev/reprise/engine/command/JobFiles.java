package dev.reprise.engine.command;

import static java.util.Objects.requireNonNull;

import dev.reprise.engine.JobIds;
import dev.reprise.engine.RefusedException;
import dev.reprise.engine.blob.Blobs;
import dev.reprise.events.speculation.PeerPolicy;
import dev.reprise.events.speculation.SpeculationPolicy;
import dev.reprise.proto.Edge;
import dev.reprise.proto.JobFile;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.ProgramCall;
import dev.reprise.proto.StageSpec;
import dev.reprise.state.JobSpecs;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads a {@code job.json}. Each fault is refused with its line and field. */
public final class JobFiles {
  public static final int MAX_BYTES = 4 << 20;
  private static final String BLOB_PREFIX = "sha256:";
  private static final int DEFAULT_ATTEMPTS = 3;
  private static final List<String> JOB_FIELDS =
      List.of("id", "name", "priority", "directory", "env", "files", "stages");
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

  /** Makes a blob of a file that the job names by its path. */
  public interface Uploads {
    String blobOf(String path) throws IOException;
  }

  private record Declared(Json place, StageSpec spec, Map<String, Json> producers) {}

  private final Map<String, Declared> declared = new LinkedHashMap<>();
  private final Map<String, StageSpec> ordered = new LinkedHashMap<>();
  private final ProgramCall.Builder common = ProgramCall.newBuilder();

  private JobFiles() {}

  /** For a job whose files are blobs already. */
  public static JobSpec parse(byte[] json) throws RefusedException {
    return parse(
        json,
        "",
        path -> {
          throw new IOException("here a file is named " + BLOB_PREFIX + " and its hash");
        });
  }

  /**
   * The job, with a new id if it names none. Its stages name no pool.
   *
   * @param directory where its programs run if it names neither one nor any files; may be empty
   */
  public static JobSpec parse(byte[] json, String directory, Uploads uploads)
      throws RefusedException {
    JobSpec job = parseAsWritten(json, directory, uploads);
    return job.getId().isEmpty() ? job.toBuilder().setId(JobIds.next()).build() : job;
  }

  /** Likewise, but its id is empty if it names none. */
  public static JobSpec parseAsWritten(byte[] json, String directory, Uploads uploads)
      throws RefusedException {
    if (json.length > MAX_BYTES) {
      throw new RefusedException("a job's file may have " + MAX_BYTES + " bytes");
    }
    return new JobFiles().job(Json.parse(json), directory, uploads);
  }

  /**
   * The file from which the job was read, as a session takes it: with the job's id, and with hashes
   * for paths.
   */
  public static byte[] withIdAndBlobs(byte[] json, JobSpec job) throws IOException {
    Json root = Json.parse(json);
    root.put("id", root.replacedBy(job.getId()));
    for (JobFile file : job.getFilesList()) {
      Json files = requireNonNull(root.fields(JOB_FIELDS).get("files"));
      files.entries().put(file.getName(), files.replacedBy(BLOB_PREFIX + file.getBlob()));
    }
    return root.toBytes();
  }

  private JobSpec job(Json root, String directory, Uploads uploads) throws RefusedException {
    Map<String, Json> fields = root.fields(JOB_FIELDS);
    JobSpec.Builder job = JobSpec.newBuilder();
    common.setDirectory(fields.containsKey("files") ? "" : directory);
    for (String name : JOB_FIELDS) {
      Json value = fields.get(name);
      if (value != null) {
        switch (name) {
          case "id" -> job.setId(id(value));
          case "name" -> job.setName(value.string());
          case "priority" -> job.setPriority(value.number(-1_000_000, 1_000_000));
          case "directory" -> common.setDirectory(absolute(value));
          case "env" -> addVariables(value, common);
          case "files" -> addFiles(value, uploads, job);
          default -> declareAll(value);
        }
      }
    }
    if (declared.isEmpty()) {
      throw fields.getOrDefault("stages", root).fault("needs at least one stage");
    }
    for (Declared stage : declared.values()) {
      order(stage, new LinkedHashSet<>());
    }
    return job.addAllStages(ordered.values()).build();
  }

  private static String id(Json value) throws RefusedException {
    Optional<String> fault = JobSpecs.findFaultOfId(value.string());
    if (fault.isPresent()) {
      throw value.fault("is wrong: " + fault.get());
    }
    return value.string();
  }

  private static String absolute(Json value) throws RefusedException {
    if (!value.string().startsWith("/")) {
      throw value.fault("must be an absolute path");
    }
    return value.string();
  }

  private static void addVariables(Json variables, ProgramCall.Builder call)
      throws RefusedException {
    for (Map.Entry<String, Json> variable : variables.entries().entrySet()) {
      if (!variable.getKey().matches("[^=\\x00]+")) {
        throw variable.getValue().fault("is no name for a variable");
      }
      call.putEnvironment(variable.getKey(), variable.getValue().string());
    }
  }

  /** Whether a file of a job may be called so. */
  public static boolean isPlainName(String name) {
    return name.matches("(?!\\.{1,2}$)[^/\\p{Cc}]{1,255}");
  }

  private static void addFiles(Json files, Uploads uploads, JobSpec.Builder job)
      throws RefusedException {
    for (Map.Entry<String, Json> file : files.entries().entrySet()) {
      if (!isPlainName(file.getKey())) {
        throw file.getValue().fault("needs a plain file name, without a folder");
      }
      String source = file.getValue().string();
      try {
        String blob =
            source.startsWith(BLOB_PREFIX)
                ? source.substring(BLOB_PREFIX.length()).toLowerCase(Locale.ROOT)
                : uploads.blobOf(source);
        if (!Blobs.isHash(blob)) {
          throw new IOException("a hash has 64 hexadecimal digits");
        }
        job.addFiles(JobFile.newBuilder().setName(file.getKey()).setBlob(blob));
      } catch (IOException e) {
        throw file.getValue()
            .fault(
                "names "
                    + Json.quote(source)
                    + ", but "
                    + (e instanceof NoSuchFileException
                        ? "there is no such file"
                        : e.getMessage()));
      }
    }
  }

  private void declareAll(Json stages) throws RefusedException {
    if (stages.items().size() > JobSpecs.MAX_STAGES) {
      throw stages.fault(
          "lists " + stages.items().size() + " stages; the limit is " + JobSpecs.MAX_STAGES);
    }
    long tasks = 0;
    long bytes = 0;
    for (Json place : stages.items()) {
      Declared stage = declare(place);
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
  }

  private Declared declare(Json place) throws RefusedException {
    Map<String, Json> fields = place.fields(STAGE_FIELDS);
    StageSpec.Builder stage =
        StageSpec.newBuilder()
            .setRunner(CommandRunner.NAME)
            .setTasks(1)
            .setMaxAttempts(DEFAULT_ATTEMPTS);
    ProgramCall.Builder call = common.clone();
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
    return new Declared(place, stage.setPayload(call.build().toByteString()).build(), producers);
  }

  /** It becomes the name of a folder. */
  private static String stageName(Json value) throws RefusedException {
    if (!value.string().matches("[\\p{L}\\p{N}][\\p{L}\\p{M}\\p{N}_. -]{0,59}")) {
      throw value.fault("must be 1 to 60 letters, digits, spaces, dots, dashes and underscores");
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

  /** The file may list stages in any order, but the engine takes producers first. */
  private void order(Declared stage, Set<String> consumers) throws RefusedException {
    String name = stage.spec().getName();
    if (ordered.containsKey(name)) {
      return;
    }
    consumers.add(name);
    for (Edge edge : stage.spec().getInputsList()) {
      Json place = requireNonNull(stage.producers().get(edge.getFrom()));
      Declared producer = declared.get(edge.getFrom());
      if (producer == null) {
        throw place.fault("names " + Json.quote(edge.getFrom()) + ", but there is no such stage");
      }
      if (consumers.contains(edge.getFrom())) {
        throw place.fault(
            "closes a cycle: "
                + consumers.stream()
                    .dropWhile(other -> !other.equals(edge.getFrom()))
                    .collect(Collectors.joining(" after "))
                + " after "
                + edge.getFrom());
      }
      if (edge.getKind() == Edge.Kind.ONE_TO_ONE
          && producer.spec().getTasks() != stage.spec().getTasks()) {
        throw place.fault(
            "pairs "
                + stage.spec().getTasks()
                + " tasks with the "
                + producer.spec().getTasks()
                + " of "
                + edge.getFrom());
      }
      order(producer, consumers);
    }
    consumers.remove(name);
    ordered.put(name, stage.spec());
  }
}
