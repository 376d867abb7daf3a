package dev.reprise.state;

import dev.reprise.proto.AttemptStarted.Locality;
import dev.reprise.proto.Host;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A stage's tasks by where their input lies, for their first attempts. */
public final class NearbyTasks {
  private final Stage stage;
  private final Map<String, Deque<Task>> byHost = new HashMap<>();
  private final Map<String, Deque<Task>> byRack = new HashMap<>();

  NearbyTasks(Stage stage) {
    this.stage = stage;
    for (Task task : stage.tasks()) {
      for (Host host : hostsOf(task)) {
        byHost.computeIfAbsent(host.getName(), name -> new ArrayDeque<>()).add(task);
        byRack.computeIfAbsent(host.getRack(), name -> new ArrayDeque<>()).add(task);
      }
    }
  }

  /** The next task never started whose input is on that host, or in its rack, if it is ready. */
  public @Nullable Task find(Host host, Locality locality) {
    Deque<Task> tasks =
        locality == Locality.HOST ? byHost.get(host.getName()) : byRack.get(host.getRack());
    if (tasks == null) {
      return null;
    }
    while (!tasks.isEmpty() && tasks.getFirst().nextNumber > 0) {
      tasks.removeFirst();
    }
    Task first = tasks.peekFirst();
    return first != null && stage.isReady(first.index()) ? first : null;
  }

  public Locality localityOf(Task task, Host worker) {
    List<Host> hosts = hostsOf(task);
    if (hosts.isEmpty()) {
      return Locality.NO_PREFERENCE;
    }
    if (hosts.stream().anyMatch(host -> host.getName().equals(worker.getName()))) {
      return Locality.HOST;
    }
    return hosts.stream().anyMatch(host -> host.getRack().equals(worker.getRack()))
        ? Locality.RACK
        : Locality.REMOTE;
  }

  private List<Host> hostsOf(Task task) {
    return JobSpecs.hostsOf(stage.job().spec(), stage.spec(), task.index());
  }
}
