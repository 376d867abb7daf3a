package dev.reprise.decide;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Event;
import dev.reprise.proto.StageSnapshot.TaskState;
import dev.reprise.proto.TaskReopened;
import dev.reprise.proto.TaskRestored;
import dev.reprise.state.Attempt;
import dev.reprise.state.Events;
import dev.reprise.state.Job;
import dev.reprise.state.Stage;
import dev.reprise.state.Task;
import dev.reprise.state.Worker;
import org.jspecify.annotations.Nullable;

/** Output that lives on a node is made again if it is lost, but only while it is needed. */
record OutputRules(Decision decision) {
  void nodeLost(String node) {
    for (Job job : decision.state().activeJobs()) {
      // Consumers first: reopening one makes its own input needed again.
      for (int index = job.stages().size() - 1; index >= 0; index--) {
        for (Task task : job.stages().get(index).tasks()) {
          Task.Output output = task.output();
          if (output != null && output.node().equals(node) && canReopen(task)) {
            reopen(task, "its node " + node + " was lost", false);
          }
        }
      }
    }
  }

  void unreadable(AttemptId producer, Attempt reader) {
    Task.Output output = presentOutput(producer);
    if (output != null
        && discard(
            producer,
            Events.describe(reader.id()) + " could not fetch its output from " + output.node(),
            true)
        && !output.node().equals(reader.node())) {
      retireWorkersOn(output.node());
    }
  }

  /** Has the attempt's output made again, and says whether it was still there and needed. */
  boolean discard(AttemptId producer, String reason, boolean countsAsFailure) {
    Task task = decision.state().task(producer);
    if (task == null || presentOutput(producer) == null || !canReopen(task)) {
      return false;
    }
    reopen(task, reason, countsAsFailure);
    if (countsAsFailure) {
      new AttemptRules(decision).failTaskIfSpent(task, reason, false);
    }
    return true;
  }

  /** Complaints about any but the present output are stale, so each output is remade once. */
  private Task.@Nullable Output presentOutput(AttemptId producer) {
    Task task = decision.state().task(producer);
    Task.Output output = task == null ? null : task.output();
    return output != null && output.attempt() == producer.getNumber() ? output : null;
  }

  /** Workers outlive a killed NodeManager, and would go on making output that nobody can fetch. */
  private void retireWorkersOn(String node) {
    for (Worker worker : decision.state().workers().all()) {
      if (worker.node().equals(node) && !worker.isStarting()) {
        new WorkerRules(decision).retire(worker.id(), "output on its node cannot be fetched");
      }
    }
  }

  /** A rerun that was granted the commit may have replaced what the first run committed. */
  void restoreUnneeded(Stage stage) {
    if (stage.outputs().stream().anyMatch(link -> !link.isOneToOne() && isRead(link, 0))) {
      return;
    }
    for (Task task : stage.reopenedTasks()) {
      if (!task.wasGranted() && !isNeeded(task)) {
        new AttemptRules(decision).interruptAll(task, "its output is no longer needed");
        decision.emit(
            Event.newBuilder().setTaskRestored(TaskRestored.newBuilder().setTask(task.id())));
      }
    }
  }

  private void reopen(Task task, String reason, boolean countsAsFailure) {
    decision.emit(
        Event.newBuilder()
            .setTaskReopened(
                TaskReopened.newBuilder()
                    .setTask(task.id())
                    .setReason(reason)
                    .setCountsAsFailure(countsAsFailure)));
  }

  private static boolean canReopen(Task task) {
    return task.state() == TaskState.SUCCEEDED
        && !task.stage().job().hasVerdict()
        && isNeeded(task);
  }

  private static boolean isNeeded(Task task) {
    return task.stage().outputs().stream().anyMatch(link -> isRead(link, task.index()));
  }

  private static boolean isRead(Stage.Link link, int producer) {
    return link.edge().getReadsNodeData()
        && (link.isOneToOne()
            ? link.consumer().task(producer).isOpen()
            : link.consumer().unfinishedTasks() > 0);
  }
}
