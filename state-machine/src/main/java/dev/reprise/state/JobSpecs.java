package dev.reprise.state;

import dev.reprise.proto.Edge;
import dev.reprise.proto.Host;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.StageSpec.Role;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a job's description must satisfy. These limits may rise but never fall: replay uses them.
 */
public final class JobSpecs {
  public static final int MAX_BYTES = 64 << 20;
  public static final int MAX_STAGES = 1_000;
  public static final int MAX_TASKS = 5_000_000;
  public static final int DEFAULT_ATTEMPTS = 3;
  public static final String SHARED_POOL_PREFIX = "shared-";

  /** Ids become file names. */
  private static final Pattern ID = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,127}");

  private JobSpecs() {}

  /** Whether a session keeps the pool's workers when no job needs them. */
  public static boolean isShared(String pool) {
    return pool.startsWith(SHARED_POOL_PREFIX);
  }

  /** Says what is wrong with a job's id, if anything is. */
  public static Optional<String> findFaultOfId(String id) {
    return ID.matcher(id).matches()
        ? Optional.empty()
        : Optional.of(
            "a job's id is 1 to 128 letters, digits, dots, dashes and underscores, and begins with a letter or digit");
  }

  /** Where the task's input lies; empty if anywhere will do. */
  public static List<Host> hostsOf(JobSpec job, StageSpec stage, int task) {
    return stage.getTaskPreferencesCount() == 0
        ? List.of()
        : stage.getTaskPreferences(task).getHostsList().stream().map(job::getHosts).toList();
  }

  /** Says what is wrong with the job, if anything is. */
  public static Optional<String> findFault(JobSpec job) {
    return findFaultOfId(job.getId()).or(() -> findFaultOfGraph(job));
  }

  public static long tasksOf(JobSpec job) {
    return job.getStagesList().stream().mapToLong(s -> Integer.toUnsignedLong(s.getTasks())).sum();
  }

  private static Optional<String> findFaultOfGraph(JobSpec job) {
    long tasks = tasksOf(job);
    if (tasks > MAX_TASKS) {
      return Optional.of("the job has " + tasks + " tasks; the limit is " + MAX_TASKS);
    }
    if (job.getStagesCount() > MAX_STAGES) {
      return Optional.of(
          "the job has " + job.getStagesCount() + " stages; the limit is " + MAX_STAGES);
    }
    if (job.getSerializedSize() > MAX_BYTES) {
      return Optional.of(
          "the job's description has "
              + job.getSerializedSize()
              + " bytes; the limit is "
              + MAX_BYTES);
    }
    Map<String, StageSpec> earlier = new HashMap<>();
    for (StageSpec stage : job.getStagesList()) {
      String fault = findFault(job, stage, earlier);
      if (fault != null) {
        return Optional.of("stage '" + stage.getName() + "' " + fault);
      }
      earlier.put(stage.getName(), stage);
    }
    return Optional.empty();
  }

  private static @Nullable String findFault(
      JobSpec job, StageSpec stage, Map<String, StageSpec> earlier) {
    Role role = stage.getRole();
    if (stage.getName().isEmpty() || earlier.containsKey(stage.getName())) {
      return "needs a name of its own";
    }
    if (stage.getPool().isEmpty()
        || job.getPoolsList().stream().noneMatch(pool -> pool.getName().equals(stage.getPool()))) {
      return "names the unknown pool '" + stage.getPool() + "'";
    }
    if (stage.getMaxAttempts() < 1) {
      return "must allow at least one attempt";
    }
    for (Map.Entry<String, Integer> column :
        List.of(
            Map.entry("payloads", stage.getTaskPayloadsCount()),
            Map.entry("preferences", stage.getTaskPreferencesCount()),
            Map.entry("sizes", stage.getTaskSizesCount()))) {
      if (column.getValue() != 0 && column.getValue() != stage.getTasks()) {
        return "has "
            + column.getValue()
            + " "
            + column.getKey()
            + " for "
            + stage.getTasks()
            + " tasks";
      }
    }
    if (role != Role.WORK && !stage.getSpeculation().getPolicy().isEmpty()) {
      return "cannot have twins";
    }

    if (stage.getTaskPreferencesList().stream()
        .flatMap(preference -> preference.getHostsList().stream())
        .anyMatch(host -> host < 0 || host >= job.getHostsCount())) {
      return "prefers a host that the job does not list";
    }
    if (role == Role.UNRECOGNIZED) {
      return "has an unknown role";
    }
    if (role != Role.WORK
        && (stage.getTasks() != 1
            || earlier.values().stream().anyMatch(s -> s.getRole() == role))) {
      return "must be the only " + role + " stage, and have one task";
    }
    if (stage.getInputsCount() > 0 && (role == Role.SETUP || role == Role.ABORT)) {
      return "cannot have inputs";
    }
    for (Edge edge : stage.getInputsList()) {
      StageSpec producer = earlier.get(edge.getFrom());
      if (producer == null || producer.getRole() != Role.WORK) {
        return "reads from '" + edge.getFrom() + "', which is not an earlier work stage";
      }
      if (edge.getKind() == Edge.Kind.ONE_TO_ONE && producer.getTasks() != stage.getTasks()) {
        return "must have as many tasks as '" + edge.getFrom() + "'";
      }
      if (edge.getReadsNodeData() && role == Role.COMMIT) {
        return "cannot read data from nodes, since no work is rerun during a commit";
      }
    }
    return null;
  }
}
