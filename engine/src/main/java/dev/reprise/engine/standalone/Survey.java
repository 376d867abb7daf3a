package dev.reprise.engine.standalone;

import dev.reprise.proto.LiveJobs;
import dev.reprise.proto.RecordLaunch;
import dev.reprise.state.Job;
import dev.reprise.state.Stage;
import dev.reprise.state.State;
import dev.reprise.state.Summaries;
import dev.reprise.state.Task;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What the master's state says that bears on its nodes.
 *
 * @param positions of the unfinished jobs' submissions, by their ids
 */
record Survey(LiveJobs liveJobs, Map<String, Long> positions, List<RecordLaunch> workers) {
  static Survey of(State state) {
    return new Survey(
        Summaries.liveJobs(state),
        state.activeJobs().stream()
            .filter(job -> !job.isFinished())
            .collect(Collectors.toMap(Job::id, Job::submitPosition)),
        state.workers().all().stream()
            .map(
                worker ->
                    RecordLaunch.newBuilder()
                        .setWorker(worker.id())
                        .setNode(worker.node())
                        .setPool(worker.pool())
                        .build())
            .toList());
  }

  /** Visits every task, so it is no part of the regular survey. */
  static Set<String> nodesWithOutput(State state) {
    Set<String> nodes = new HashSet<>();
    for (Job job : state.activeJobs()) {
      for (Stage stage : job.stages()) {
        for (Task task : stage.tasks()) {
          Task.Output output = task.output();
          if (output != null) {
            nodes.add(output.node());
          }
        }
      }
    }
    return nodes;
  }
}
