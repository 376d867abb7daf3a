package dev.reprise.engine.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.proto.AttemptId;
import dev.reprise.state.Events;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** What attempts leave behind: data on nodes, and committed output. */
final class World {
  private final Set<String> nodeData = new LinkedHashSet<>();
  private final Set<String> wipedNodes = new HashSet<>();
  private final Map<String, AttemptId> committers = new HashMap<>();
  private final Map<String, Long> committed = new HashMap<>();
  private final Checker checker;

  World(Checker checker) {
    this.checker = checker;
  }

  static String taskOf(AttemptId id) {
    return taskOf(id.getJob(), id.getStage(), id.getTask());
  }

  static String taskOf(String job, String stage, int task) {
    return job + "/" + stage + "/" + task;
  }

  private static String dataOf(String node, AttemptId id) {
    return node + ":" + taskOf(id) + "/" + id.getNumber();
  }

  void store(String node, AttemptId id) {
    nodeData.add(dataOf(node, id));
  }

  boolean holds(String node, AttemptId id) {
    return !wipedNodes.contains(node) && nodeData.contains(dataOf(node, id));
  }

  void wipe(String node) {
    wipedNodes.add(node);
  }

  void loseSomeData(Timeline time) {
    nodeData.removeIf(data -> time.oneIn(3));
  }

  /** A commit first removes what an earlier one left, as Hadoop's does. */
  void beginCommit(AttemptId id, boolean followsGrant) {
    checker.acts(id);
    AttemptId earlier = committers.put(taskOf(id), id);
    if (earlier != null && id.getStage().equals(SimJob.COMMIT)) {
      assertThat(followsGrant)
          .as("%s knows of the job commit before it", Events.describe(id))
          .isTrue();
    }
    committed.remove(taskOf(id));
  }

  void checkStillCommitting(AttemptId id) {
    checker.acts(id);
    if (!id.equals(committers.get(taskOf(id)))) {
      throw new AssertionError(
          "two attempts commit at once: "
              + Events.describe(id)
              + " and "
              + Events.describe(committers.get(taskOf(id))));
    }
  }

  void endCommit(AttemptId id, long value) {
    committed.put(taskOf(id), value);
  }

  boolean hasBegun(String task) {
    return committers.containsKey(task);
  }

  Long committed(String task) {
    return committed.get(task);
  }
}
