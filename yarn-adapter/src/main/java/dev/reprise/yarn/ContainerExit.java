package dev.reprise.yarn;

import java.util.Objects;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerStatus;

/** What YARN's report of a container's end means for its attempts. */
record ContainerExit(ContainerStatus status) {
  /** The ResourceManager makes these reports by itself, while the process may be running. */
  private static final Set<Integer> UNPROVEN =
      Set.of(
          ContainerExitStatus.INVALID,
          ContainerExitStatus.ABORTED,
          ContainerExitStatus.PREEMPTED,
          ContainerExitStatus.KILLED_BY_RESOURCEMANAGER);

  private static final Set<Integer> BLAMELESS =
      Set.of(
          ContainerExitStatus.ABORTED,
          ContainerExitStatus.PREEMPTED,
          ContainerExitStatus.KILLED_BY_RESOURCEMANAGER,
          ContainerExitStatus.KILLED_BY_APPMASTER,
          ContainerExitStatus.KILLED_BY_CONTAINER_SCHEDULER);

  boolean provesDeath() {
    return !UNPROVEN.contains(status.getExitStatus());
  }

  boolean blamesAttempts() {
    return !BLAMELESS.contains(status.getExitStatus());
  }

  String reason() {
    String diagnostics = Objects.requireNonNullElse(status.getDiagnostics(), "").strip();
    return "exited with status "
        + status.getExitStatus()
        + (diagnostics.isEmpty() ? "" : ": " + diagnostics);
  }
}
