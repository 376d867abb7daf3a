package dev.reprise.decide;

import dev.reprise.proto.Blacklisting;
import dev.reprise.proto.CountNodes;
import dev.reprise.proto.Event;
import dev.reprise.proto.NodesCounted;
import dev.reprise.proto.PoolSpec;
import dev.reprise.state.Job;
import dev.reprise.state.State;
import dev.reprise.state.Worker;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Keeps a job off the nodes on which it has failed too often. */
record Blacklist(Decision decision) {
  /** Empty where the cluster's size is unknown, since the job might be left with no node at all. */
  static Set<String> of(Job job, State state) {
    Blacklisting rule = job.spec().getBlacklisting();
    if (rule.getFailures() == 0 || job.failuresByNode().isEmpty()) {
      return Set.of();
    }
    Set<String> nodes = new TreeSet<>();
    job.failuresByNode()
        .forEach(
            (node, failures) -> {
              if (failures >= rule.getFailures()) {
                nodes.add(node);
              }
            });
    long percent = Math.min(100, rule.getSuspendedAtPercent());
    return nodes.size() * 100L < percent * state.clusterNodes() ? nodes : Set.of();
  }

  void count(CountNodes command) {
    if (command.getNodes() != decision.state().clusterNodes()) {
      decision.emit(
          Event.newBuilder()
              .setNodesCounted(NodesCounted.newBuilder().setNodes(command.getNodes())));
    }
  }

  /** It is kept for another job of its pool only while this job has no use for its room. */
  private boolean isInTheWay(Worker worker, Job job) {
    return IntStream.of(Backlog.startable(job, decision.state())).sum() > 0
        || decision.state().activeJobs().stream()
            .filter(other -> Backlog.needs(other, worker.pool()))
            .allMatch(other -> of(other, decision.state()).contains(worker.node()));
  }

  /** Call it after placement. An attempt that is running on such a node is left to finish. */
  void retireWorkers() {
    for (Job job : decision.state().activeJobs()) {
      Set<String> nodes = of(job, decision.state());
      for (PoolSpec pool : nodes.isEmpty() ? List.<PoolSpec>of() : job.spec().getPoolsList()) {
        for (Worker worker : List.copyOf(decision.state().workers().pool(pool.getName()).free())) {
          if (nodes.contains(worker.node()) && isInTheWay(worker, job)) {
            new WorkerRules(decision)
                .retire(
                    worker.id(),
                    job.id()
                        + " has failed "
                        + job.failuresByNode().get(worker.node())
                        + " times on its node");
          }
        }
      }
    }
  }
}
