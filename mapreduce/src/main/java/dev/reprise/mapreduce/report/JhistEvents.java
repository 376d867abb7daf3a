package dev.reprise.mapreduce.report;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.reprise.engine.client.AttemptRecord;
import dev.reprise.engine.client.TaskRecord;
import dev.reprise.mapreduce.Names;
import dev.reprise.proto.Host;
import dev.reprise.proto.JobState;
import dev.reprise.proto.MapReduceResult;
import dev.reprise.state.Job;
import dev.reprise.state.JobSpecs;
import dev.reprise.state.Stage;
import dev.reprise.state.Task;
import dev.reprise.yarn.YarnWorker;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.mapred.JobACLsManager;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.TIPStatus;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.jobhistory.AMStartedEvent;
import org.apache.hadoop.mapreduce.jobhistory.HistoryEvent;
import org.apache.hadoop.mapreduce.jobhistory.JobFinishedEvent;
import org.apache.hadoop.mapreduce.jobhistory.JobInitedEvent;
import org.apache.hadoop.mapreduce.jobhistory.JobSubmittedEvent;
import org.apache.hadoop.mapreduce.jobhistory.JobUnsuccessfulCompletionEvent;
import org.apache.hadoop.mapreduce.jobhistory.MapAttemptFinishedEvent;
import org.apache.hadoop.mapreduce.jobhistory.ReduceAttemptFinishedEvent;
import org.apache.hadoop.mapreduce.jobhistory.TaskAttemptStartedEvent;
import org.apache.hadoop.mapreduce.jobhistory.TaskAttemptUnsuccessfulCompletionEvent;
import org.apache.hadoop.mapreduce.jobhistory.TaskFailedEvent;
import org.apache.hadoop.mapreduce.jobhistory.TaskFinishedEvent;
import org.apache.hadoop.mapreduce.jobhistory.TaskStartedEvent;
import org.apache.hadoop.mapreduce.v2.api.records.AMInfo;
import org.apache.hadoop.mapreduce.v2.util.MRApps;
import org.apache.hadoop.yarn.api.records.NodeId;

/** A finished job as the events that Hadoop's own master would have written, a task at a time. */
final class JhistEvents {
  private final FinishedJob finished;
  private final Job job;
  private final JobID id;
  private final JobCounters counters;

  JhistEvents(FinishedJob finished) {
    this.finished = finished;
    this.job = finished.job();
    this.id = finished.id();
    this.counters = new JobCounters(job, finished.ledger());
  }

  Stream<HistoryEvent> stream() {
    Stream<HistoryEvent> tasks =
        Stream.of(Names.MAP, Names.REDUCE)
            .flatMap(name -> finished.stage(name).tasks().stream())
            .flatMap(task -> of(task).stream());
    return Stream.concat(Stream.concat(opening().stream(), tasks), Stream.of(end()));
  }

  private List<HistoryEvent> opening() {
    List<HistoryEvent> events = new ArrayList<>();
    for (AMInfo master : Masters.of(finished.ledger())) {
      events.add(
          new AMStartedEvent(
              master.getAppAttemptId(),
              master.getStartTime(),
              master.getContainerId(),
              master.getNodeManagerHost(),
              master.getNodeManagerPort(),
              master.getNodeManagerHttpPort(),
              finished.submitTime()));
    }
    JobConf conf = finished.conf();
    events.add(
        new JobSubmittedEvent(
            id,
            job.spec().getName(),
            job.spec().getUser(),
            finished.submitTime(),
            MRApps.getJobFile(conf, job.spec().getUser(), id),
            new JobACLsManager(conf).constructJobACLs(conf),
            finished.queue(),
            conf.get(MRJobConfig.WORKFLOW_ID, ""),
            conf.get(MRJobConfig.WORKFLOW_NAME, ""),
            conf.get(MRJobConfig.WORKFLOW_NODE_NAME, ""),
            "",
            conf.get(MRJobConfig.WORKFLOW_TAGS, "")));
    events.add(
        new JobInitedEvent(
            id,
            job.submitTime(),
            finished.stage(Names.MAP).spec().getTasks(),
            finished.stage(Names.REDUCE).spec().getTasks(),
            "INITED",
            job.spec().getPools(0).getBesideMaster()));
    return events;
  }

  private List<HistoryEvent> of(Task task) {
    TaskID taskId = Names.toHadoop(job.id(), task.stage().name(), task.index());
    TaskType type = taskId.getTaskType();
    Optional<TaskRecord> record =
        Optional.ofNullable(finished.ledger().tasks(task.stage().name()).get(task.index()));
    List<AttemptRecord> attempts = record.map(TaskRecord::attempts).orElse(List.of());
    long start = record.map(TaskRecord::startTime).orElse(job.finishTime());
    long end = record.map(TaskRecord::endTime).orElse(job.finishTime());
    String hosts =
        JobSpecs.hostsOf(job.spec(), task.stage().spec(), task.index()).stream()
            .map(Host::getName)
            .collect(Collectors.joining(","));
    List<HistoryEvent> events =
        new ArrayList<>(List.of(new TaskStartedEvent(taskId, start, type, hosts)));
    attempts.forEach(attempt -> events.addAll(List.of(started(attempt), ended(attempt))));
    TIPStatus status = Reports.statusOf(task);
    if (status == TIPStatus.COMPLETE) {
      Optional<AttemptRecord> success = record.flatMap(TaskRecord::best);
      events.add(
          new TaskFinishedEvent(
              taskId,
              Names.toHadoop(success.orElseThrow().id()),
              end,
              type,
              "SUCCEEDED",
              counters.of(success),
              start));
    } else {
      AttemptRecord last = attempts.isEmpty() ? null : attempts.get(attempts.size() - 1);
      events.add(
          new TaskFailedEvent(
              taskId,
              end,
              type,
              last == null ? "" : last.reason(),
              status.name(),
              last == null ? null : Names.toHadoop(last.id()),
              new Counters(),
              start));
    }
    return events;
  }

  private HistoryEvent started(AttemptRecord attempt) {
    TaskAttemptID attemptId = Names.toHadoop(attempt.id());
    String node = attempt.start().getNode();
    String locality =
        switch (attempt.start().getLocality()) {
          case HOST -> "NODE_LOCAL";
          case RACK -> "RACK_LOCAL";
          case NO_PREFERENCE, REMOTE, UNRECOGNIZED -> "OFF_SWITCH";
        };
    return new TaskAttemptStartedEvent(
        attemptId,
        attemptId.getTaskType(),
        attempt.startTime(),
        NodeId.fromString(node).getHost(),
        finished.ledger().launchOn(node).getNodeWebPort(),
        resultOf(attempt).getShufflePort(),
        YarnWorker.containerOf(attempt.start().getWorker()),
        locality,
        attempt.start().hasEstimate() ? "SPECULATIVE" : "VIRGIN");
  }

  private HistoryEvent ended(AttemptRecord attempt) {
    TaskAttemptID attemptId = Names.toHadoop(attempt.id());
    TaskType type = attemptId.getTaskType();
    NodeId node = NodeId.fromString(attempt.start().getNode());
    String rack = finished.ledger().launchOn(attempt.start().getNode()).getHost().getRack();
    String verdict = attempt.verdict().name();
    Counters values = counters.of(Optional.of(attempt));
    long start = attempt.startTime();
    long end = attempt.endTime();
    if (attempt.verdict() != JobState.SUCCEEDED) {
      return new TaskAttemptUnsuccessfulCompletionEvent(
          attemptId,
          type,
          verdict,
          end,
          node.getHost(),
          node.getPort(),
          rack,
          attempt.reason(),
          values,
          null,
          start);
    }
    if (type == TaskType.MAP) {
      return new MapAttemptFinishedEvent(
          attemptId,
          type,
          verdict,
          end,
          end,
          node.getHost(),
          node.getPort(),
          rack,
          attempt.status(),
          values,
          null,
          start);
    }
    MapReduceResult result = resultOf(attempt);
    return new ReduceAttemptFinishedEvent(
        attemptId,
        type,
        verdict,
        Math.min(end, start + result.getShuffleEndMillis()),
        Math.min(end, start + result.getSortEndMillis()),
        end,
        node.getHost(),
        node.getPort(),
        rack,
        attempt.status(),
        values,
        null,
        start);
  }

  private static MapReduceResult resultOf(AttemptRecord attempt) {
    try {
      return MapReduceResult.parseFrom(attempt.result());
    } catch (InvalidProtocolBufferException e) {
      throw new UncheckedIOException(e);
    }
  }

  private HistoryEvent end() {
    Stage maps = finished.stage(Names.MAP);
    Stage reduces = finished.stage(Names.REDUCE);
    if (job.state() == JobState.SUCCEEDED) {
      return new JobFinishedEvent(
          id,
          job.finishTime(),
          maps.succeededTasks(),
          reduces.succeededTasks(),
          maps.failedTasks(),
          reduces.failedTasks(),
          0,
          0,
          counters.ofStage(Names.MAP),
          counters.ofStage(Names.REDUCE),
          counters.total());
    }
    return new JobUnsuccessfulCompletionEvent(
        id,
        job.finishTime(),
        maps.succeededTasks(),
        reduces.succeededTasks(),
        maps.failedTasks(),
        reduces.failedTasks(),
        maps.unfinishedTasks(),
        reduces.unfinishedTasks(),
        job.state().name(),
        List.of(job.reason()));
  }
}
