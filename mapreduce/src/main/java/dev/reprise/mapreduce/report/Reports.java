package dev.reprise.mapreduce.report;

import static java.util.Objects.requireNonNull;

import dev.reprise.engine.PlainText;
import dev.reprise.engine.client.AttemptRecord;
import dev.reprise.engine.client.JobLedger;
import dev.reprise.engine.client.JobReplica;
import dev.reprise.engine.client.TaskRecord;
import dev.reprise.mapreduce.Names;
import dev.reprise.state.Job;
import dev.reprise.state.Stage;
import dev.reprise.state.Summaries;
import dev.reprise.state.Task;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.hadoop.mapred.TIPStatus;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCompletionEvent;
import org.apache.hadoop.mapreduce.TaskReport;
import org.apache.hadoop.mapreduce.TaskType;

/** Answers to the questions of Hadoop's clients, from a job's replica. */
public record Reports(JobReplica.View view) {
  public JobStatus.State state() {
    return switch (view.state()) {
      case PENDING -> JobStatus.State.PREP;
      case RUNNING -> JobStatus.State.RUNNING;
      case SUCCEEDED -> JobStatus.State.SUCCEEDED;
      case KILLED -> JobStatus.State.KILLED;
      case FAILED, UNRECOGNIZED -> JobStatus.State.FAILED;
    };
  }

  /** As under stock Hadoop, a job without reducers shows none of their progress. */
  public float progress(String name) {
    Job job = view.job();
    if (job == null) {
      return 0;
    }
    Stage stage = requireNonNull(job.stage(name));
    return name.equals(Names.REDUCE) && stage.spec().getTasks() == 0
        ? 0
        : Summaries.progressOf(stage);
  }

  public boolean isUber() {
    Job job = view.job();
    return job != null && job.spec().getPools(0).getBesideMaster();
  }

  public Counters counters() {
    Job job = view.job();
    return job == null ? new Counters() : new JobCounters(job, view.ledger()).total();
  }

  public TaskReport[] tasks(TaskType type) {
    Job job = view.job();
    if (job == null || (type != TaskType.MAP && type != TaskType.REDUCE)) {
      return new TaskReport[0];
    }
    return requireNonNull(job.stage(Names.stageOf(type))).tasks().stream()
        .map(this::task)
        .toArray(TaskReport[]::new);
  }

  public TaskReport task(Task task) {
    Job job = task.stage().job();
    Optional<TaskRecord> record =
        Optional.ofNullable(view.ledger().tasks(task.stage().name()).get(task.index()));
    Optional<AttemptRecord> best = record.flatMap(TaskRecord::best);
    List<AttemptRecord> attempts = record.map(TaskRecord::attempts).orElse(List.of());
    TIPStatus status = statusOf(task);
    float progress =
        status == TIPStatus.COMPLETE
            ? 1
            : attempts.stream()
                .filter(AttemptRecord::isRunning)
                .map(AttemptRecord::progress)
                .reduce(0f, Math::max);
    TaskProgress report =
        new TaskProgress(
            Names.toHadoop(job.id(), task.stage().name(), task.index()),
            progress,
            best.map(AttemptRecord::status).filter(text -> !text.isEmpty()).orElse(status.name()),
            attempts.stream()
                .map(AttemptRecord::reason)
                .filter(reason -> !reason.isEmpty())
                .toArray(String[]::new),
            status,
            record.map(TaskRecord::startTime).orElse(0L),
            task.isOpen() ? 0 : record.map(TaskRecord::endTime).orElse(0L),
            new JobCounters(job, view.ledger()).of(best));
    report.setAttempts(
        attempts.stream().filter(AttemptRecord::isRunning).toList(),
        best.filter(success -> status == TIPStatus.COMPLETE));
    return report;
  }

  /** Hadoop keeps the setters of a task's report from all but subclasses. */
  private static final class TaskProgress extends TaskReport {
    TaskProgress(
        org.apache.hadoop.mapred.TaskID id,
        float progress,
        String text,
        String[] diagnostics,
        TIPStatus status,
        long start,
        long end,
        Counters counters) {
      super(id, progress, text, diagnostics, status, start, end, counters);
    }

    void setAttempts(List<AttemptRecord> running, Optional<AttemptRecord> success) {
      setRunningTaskAttemptIds(
          running.stream().<TaskAttemptID>map(attempt -> Names.toHadoop(attempt.id())).toList());
      success.ifPresent(attempt -> setSuccessfulAttemptId(Names.toHadoop(attempt.id())));
    }
  }

  static TIPStatus statusOf(Task task) {
    return switch (task.state()) {
      case SUCCEEDED -> TIPStatus.COMPLETE;
      case FAILED, UNRECOGNIZED -> TIPStatus.FAILED;
      case OPEN ->
          task.stage().job().hasVerdict()
              ? TIPStatus.KILLED
              : task.isRunning() ? TIPStatus.RUNNING : TIPStatus.PENDING;
    };
  }

  public TaskCompletionEvent[] completions(int from, int limit) {
    List<JobLedger.Ending> endings = view.ledger().endings();

    int start = Math.max(0, from);
    List<JobLedger.Ending> page =
        endings.subList(
            Math.min(start, endings.size()),
            (int) Math.min(endings.size(), (long) start + Math.max(0, limit)));
    return IntStream.range(0, page.size())
        .mapToObj(index -> completion(start + index, page.get(index)))
        .toArray(TaskCompletionEvent[]::new);
  }

  private static TaskCompletionEvent completion(int index, JobLedger.Ending ending) {
    AttemptRecord attempt = ending.attempt();
    return new TaskCompletionEvent(
        index,
        Names.toHadoop(attempt.id()),
        attempt.id().getTask(),
        attempt.id().getStage().equals(Names.MAP),
        TaskCompletionEvent.Status.valueOf(ending.verdict().name()),
        "");
  }

  public String[] diagnostics(TaskAttemptID id) {
    AttemptRecord attempt = view.ledger().attempt(Names.fromHadoop(id));
    return attempt == null || attempt.reason().isEmpty()
        ? new String[0]
        : new String[] {PlainText.of(attempt.reason())};
  }
}
