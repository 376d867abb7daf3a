package dev.reprise.mapreduce.master;

import static java.util.Objects.requireNonNull;

import dev.reprise.engine.client.AttemptRecord;
import dev.reprise.engine.client.JobLedger;
import dev.reprise.engine.client.JobReplica;
import dev.reprise.mapreduce.Names;
import dev.reprise.mapreduce.report.JobCounters;
import dev.reprise.yarn.YarnWorker;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.mapreduce.TaskCompletionEvent;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.mapreduce.v2.api.records.Phase;
import org.apache.hadoop.mapreduce.v2.api.records.TaskAttemptCompletionEvent;
import org.apache.hadoop.mapreduce.v2.api.records.TaskAttemptCompletionEventStatus;
import org.apache.hadoop.mapreduce.v2.api.records.TaskAttemptReport;
import org.apache.hadoop.mapreduce.v2.api.records.TaskAttemptState;
import org.apache.hadoop.mapreduce.v2.api.records.TaskReport;
import org.apache.hadoop.mapreduce.v2.api.records.TaskState;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.util.Records;

/** Reports as the records of Hadoop's client protocol. Hadoop converts only the other way. */
final class WireReports {
  private WireReports() {}

  static TaskReport of(org.apache.hadoop.mapreduce.TaskReport task) {
    TaskReport report = Records.newRecord(TaskReport.class);
    report.setTaskId(TypeConverter.toYarn(task.getTaskID()));
    report.setTaskState(
        switch (task.getCurrentStatus()) {
          case PENDING -> TaskState.SCHEDULED;
          case RUNNING -> TaskState.RUNNING;
          case COMPLETE -> TaskState.SUCCEEDED;
          case KILLED -> TaskState.KILLED;
          case FAILED -> TaskState.FAILED;
        });
    report.setProgress(task.getProgress());
    report.setStatus(task.getState());
    report.setStartTime(task.getStartTime());
    report.setFinishTime(task.getFinishTime());
    report.setCounters(TypeConverter.toYarn(task.getTaskCounters()));
    report.addAllDiagnostics(List.of(task.getDiagnostics()));
    task.getRunningTaskAttemptIds()
        .forEach(attempt -> report.addRunningAttempt(TypeConverter.toYarn(attempt)));
    if (report.getTaskState() == TaskState.SUCCEEDED) {
      report.setSuccessfulAttempt(TypeConverter.toYarn(task.getSuccessfulTaskAttemptId()));
    }
    return report;
  }

  static TaskAttemptCompletionEvent of(TaskCompletionEvent completion, JobLedger ledger) {
    AttemptRecord attempt =
        requireNonNull(ledger.attempt(Names.fromHadoop(completion.getTaskAttemptId())));
    String node = attempt.start().getNode();
    TaskAttemptCompletionEvent event = Records.newRecord(TaskAttemptCompletionEvent.class);
    event.setEventId(completion.getEventId());
    event.setAttemptId(TypeConverter.toYarn(completion.getTaskAttemptId()));
    event.setStatus(TaskAttemptCompletionEventStatus.valueOf(completion.getStatus().name()));
    event.setAttemptRunTime(
        (int) Math.min(Integer.MAX_VALUE, attempt.endTime() - attempt.startTime()));
    event.setMapOutputServerAddress(
        "http://"
            + NodeId.fromString(node).getHost()
            + ":"
            + ledger.launchOn(node).getNodeWebPort());
    return event;
  }

  static TaskAttemptReport of(AttemptRecord attempt, JobReplica.View view) {
    NodeId node = NodeId.fromString(attempt.start().getNode());
    TaskAttemptReport report = Records.newRecord(TaskAttemptReport.class);
    report.setTaskAttemptId(TypeConverter.toYarn(Names.toHadoop(attempt.id())));
    report.setTaskAttemptState(TaskAttemptState.valueOf(attempt.verdict().name()));
    report.setPhase(attempt.id().getStage().equals(Names.MAP) ? Phase.MAP : Phase.REDUCE);
    report.setProgress(attempt.progress());
    report.setStateString(attempt.status());
    report.setStartTime(attempt.startTime());
    report.setFinishTime(attempt.endTime());
    report.setDiagnosticInfo(attempt.reason());
    report.setCounters(
        TypeConverter.toYarn(
            new JobCounters(requireNonNull(view.job()), view.ledger()).of(Optional.of(attempt))));
    report.setContainerId(YarnWorker.containerOf(attempt.start().getWorker()));
    report.setNodeManagerHost(node.getHost());
    report.setNodeManagerPort(node.getPort());
    report.setNodeManagerHttpPort(
        view.ledger().launchOn(attempt.start().getNode()).getNodeWebPort());
    return report;
  }
}
