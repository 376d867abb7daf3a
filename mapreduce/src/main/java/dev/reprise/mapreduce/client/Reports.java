package dev.reprise.mapreduce.client;

import static java.util.Objects.requireNonNull;

import dev.reprise.engine.client.JobLedger;
import dev.reprise.engine.client.JobReplica;
import dev.reprise.mapreduce.Names;
import dev.reprise.proto.AttemptCounts;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.CounterName;
import dev.reprise.proto.CounterValues;
import dev.reprise.state.Attempt;
import dev.reprise.state.Job;
import dev.reprise.state.Stage;
import dev.reprise.state.Summaries;
import dev.reprise.state.Task;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.TIPStatus;
import org.apache.hadoop.mapreduce.CounterGroup;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobPriority;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCompletionEvent;
import org.apache.hadoop.mapreduce.TaskReport;
import org.apache.hadoop.mapreduce.TaskType;

/** A job's replica in Hadoop's terms. */
record Reports(JobID id, JobReplica.View view, Configuration conf) {
  JobStatus status() {
    Job job = view.job();
    JobStatus.State state =
        switch (view.state()) {
          case PENDING -> JobStatus.State.PREP;
          case RUNNING -> JobStatus.State.RUNNING;
          case SUCCEEDED -> JobStatus.State.SUCCEEDED;
          case KILLED -> JobStatus.State.KILLED;
          case FAILED, UNRECOGNIZED -> JobStatus.State.FAILED;
        };
    // As under stock Hadoop, a job without reducers shows none of their progress.
    boolean reduces = job != null && stage(job, Names.REDUCE).spec().getTasks() > 0;
    return new Status(
        id,
        progress(Names.SETUP),
        progress(Names.MAP),
        reduces ? progress(Names.REDUCE) : 0,
        progress(Names.COMMIT),
        state,
        view,
        conf);
  }

  /** Hadoop keeps the setters of a status from all but subclasses. */
  private static final class Status extends JobStatus {
    Status(
        JobID id,
        float setup,
        float map,
        float reduce,
        float commit,
        JobStatus.State state,
        JobReplica.View view,
        Configuration conf) {
      super(
          id,
          setup,
          map,
          reduce,
          commit,
          state,
          JobPriority.DEFAULT,
          view.job() == null ? conf.get(MRJobConfig.USER_NAME, "") : view.job().spec().getUser(),
          view.job() == null ? conf.get(MRJobConfig.JOB_NAME, "") : view.job().spec().getName(),
          conf.get(MRJobConfig.QUEUE_NAME, "default"),
          MRJobConfig.JOB_CONF_FILE,
          "N/A");
      Job job = view.job();
      if (job != null) {
        setStartTime(job.submitTime());
        setFinishTime(job.finishTime());
      }
      if (!view.reason().isEmpty()) {
        setFailureInfo(view.reason());
      }
    }
  }

  private float progress(String stage) {
    return view.job() == null ? 0 : Summaries.progressOf(stage(view.job(), stage));
  }

  Counters counters() {
    Job job = view.job();
    if (job == null) {
      return new Counters();
    }
    Counters counters =
        sum(
            job,
            Stream.of(Names.MAP, Names.REDUCE)
                .flatMap(stage -> view.ledger().tasks(stage).values().stream())
                .toList());
    addAttempts(
        counters,
        stage(job, Names.MAP),
        JobCounter.TOTAL_LAUNCHED_MAPS,
        JobCounter.NUM_FAILED_MAPS,
        JobCounter.NUM_KILLED_MAPS,
        JobCounter.MILLIS_MAPS);
    addAttempts(
        counters,
        stage(job, Names.REDUCE),
        JobCounter.TOTAL_LAUNCHED_REDUCES,
        JobCounter.NUM_FAILED_REDUCES,
        JobCounter.NUM_KILLED_REDUCES,
        JobCounter.MILLIS_REDUCES);
    return counters;
  }

  private void addAttempts(
      Counters counters,
      Stage stage,
      JobCounter launched,
      JobCounter failed,
      JobCounter killed,
      JobCounter millis) {
    AttemptCounts attempts = Summaries.attemptsOf(stage);
    long time =
        view.ledger().endings().stream()
            .filter(ending -> ending.attempt().getStage().equals(stage.name()))
            .mapToLong(ending -> ending.endTime() - ending.startTime())
            .sum();
    long all =
        (long) attempts.getSucceeded()
            + attempts.getFailed()
            + attempts.getKilled()
            + attempts.getRunning();
    Map.of(
            launched,
            all,
            failed,
            (long) attempts.getFailed(),
            killed,
            (long) attempts.getKilled(),
            millis,
            time)
        .forEach(
            (counter, value) -> {
              if (value > 0) {
                counters.findCounter(counter).setValue(value);
              }
            });
  }

  /** Hadoop's own {@code increment} keeps the larger value for its counters that are maxima. */
  private static Counters sum(Job job, List<JobLedger.TaskRecord> tasks) {
    Counters counters = new Counters();
    org.apache.hadoop.mapreduce.Counter[] byId =
        new org.apache.hadoop.mapreduce.Counter[job.counterNames().size()];
    for (JobLedger.TaskRecord task : tasks) {
      CounterValues values = task.counters();
      for (int index = 0; index < values.getIdsCount(); index++) {
        int counterId = values.getIds(index);
        if (byId[counterId] == null) {
          CounterName name = job.counterNames().get(counterId);
          CounterGroup group = counters.getGroup(name.getGroup());
          if (!name.getGroupLabel().isEmpty()) {
            group.setDisplayName(name.getGroupLabel());
          }
          byId[counterId] =
              name.getLabel().isEmpty()
                  ? group.findCounter(name.getName())
                  : group.findCounter(name.getName(), name.getLabel());
        }
        byId[counterId].increment(values.getValues(index));
      }
    }
    return counters;
  }

  TaskReport[] tasks(TaskType type) {
    Job job = view.job();
    if (job == null || (type != TaskType.MAP && type != TaskType.REDUCE)) {
      return new TaskReport[0];
    }
    Map<Integer, List<String>> diagnostics = new HashMap<>();
    Stage stage = stage(job, Names.stageOf(type));
    for (JobLedger.Ending ending : view.ledger().endings()) {
      if (ending.attempt().getStage().equals(stage.name()) && !ending.reason().isEmpty()) {
        diagnostics
            .computeIfAbsent(ending.attempt().getTask(), task -> new ArrayList<>())
            .add(ending.reason());
      }
    }
    return stage.tasks().stream()
        .map(task -> report(job, task, diagnostics.getOrDefault(task.index(), List.of())))
        .toArray(TaskReport[]::new);
  }

  private TaskReport report(Job job, Task task, List<String> diagnostics) {
    JobLedger.TaskRecord record = view.ledger().tasks(task.stage().name()).get(task.index());
    List<Attempt> running =
        task.attempts().stream()
            .filter(attempt -> attempt.isRunning() && !attempt.isCleanup())
            .toList();
    TIPStatus status =
        switch (task.state()) {
          case SUCCEEDED -> TIPStatus.COMPLETE;
          case FAILED, UNRECOGNIZED -> TIPStatus.FAILED;
          case OPEN ->
              job.hasVerdict()
                  ? TIPStatus.KILLED
                  : running.isEmpty() ? TIPStatus.PENDING : TIPStatus.RUNNING;
        };
    float progress =
        status == TIPStatus.COMPLETE
            ? 1
            : running.stream().map(Attempt::progress).reduce(0f, Math::max);
    TaskProgress report =
        new TaskProgress(
            Names.toHadoop(job.id(), task.stage().name(), task.index()),
            progress,
            diagnostics,
            status,
            record == null ? 0 : record.startTime(),
            record == null || task.isOpen() ? 0 : record.endTime(),
            sum(job, record == null ? List.of() : List.of(record)));
    report.setAttempts(task, running);
    return report;
  }

  /** Likewise for the setters of a task's report. */
  private static final class TaskProgress extends TaskReport {
    TaskProgress(
        org.apache.hadoop.mapred.TaskID id,
        float progress,
        List<String> diagnostics,
        TIPStatus status,
        long start,
        long end,
        Counters counters) {
      super(
          id,
          progress,
          status.name(),
          diagnostics.toArray(String[]::new),
          status,
          start,
          end,
          counters);
    }

    void setAttempts(Task task, List<Attempt> running) {
      setRunningTaskAttemptIds(
          running.stream().<TaskAttemptID>map(attempt -> Names.toHadoop(attempt.id())).toList());
      Task.Output output = task.output();
      if (output != null && getCurrentStatus() == TIPStatus.COMPLETE) {
        setSuccessfulAttemptId(Names.toHadoop(task.attemptId(output.attempt())));
      }
    }
  }

  TaskCompletionEvent[] completions(int from, int limit) {
    List<JobLedger.Ending> endings =
        view.ledger().endings().stream()
            .filter(ending -> Names.isMapOrReduce(ending.attempt().getStage()))
            .skip(from)
            .limit(limit)
            .toList();
    return IntStream.range(0, endings.size())
        .mapToObj(index -> completion(from + index, endings.get(index)))
        .toArray(TaskCompletionEvent[]::new);
  }

  private static TaskCompletionEvent completion(int index, JobLedger.Ending ending) {
    AttemptId attempt = ending.attempt();
    return new TaskCompletionEvent(
        index,
        Names.toHadoop(attempt),
        attempt.getTask(),
        attempt.getStage().equals(Names.MAP),
        TaskCompletionEvent.Status.valueOf(ending.verdict().name()),
        "");
  }

  String[] diagnostics(TaskAttemptID attempt) {
    return view.ledger().endings().stream()
        .filter(
            ending ->
                !ending.reason().isEmpty()
                    && Names.isMapOrReduce(ending.attempt().getStage())
                    && Names.toHadoop(ending.attempt()).equals(attempt))
        .map(JobLedger.Ending::reason)
        .toArray(String[]::new);
  }

  private static Stage stage(Job job, String name) {
    return requireNonNull(job.stage(name));
  }
}
