package dev.reprise.mapreduce;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Event;
import dev.reprise.state.Events;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.v2.api.records.JobId;
import org.apache.hadoop.mapreduce.v2.api.records.TaskAttemptState;
import org.apache.hadoop.mapreduce.v2.api.records.TaskId;
import org.apache.hadoop.mapreduce.v2.api.records.TaskType;
import org.apache.hadoop.mapreduce.v2.app.AppContext;
import org.apache.hadoop.mapreduce.v2.app.job.Job;
import org.apache.hadoop.mapreduce.v2.app.job.Task;
import org.apache.hadoop.mapreduce.v2.app.job.TaskAttempt;
import org.apache.hadoop.mapreduce.v2.app.job.event.TaskAttemptStatusUpdateEvent.TaskAttemptStatus;
import org.apache.hadoop.mapreduce.v2.app.job.event.TaskEvent;
import org.apache.hadoop.mapreduce.v2.app.speculate.DefaultSpeculator;
import org.apache.hadoop.mapreduce.v2.app.speculate.SpeculatorEvent;
import org.apache.hadoop.mapreduce.v2.util.MRBuilderUtils;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.util.Clock;

/** Hadoop's real DefaultSpeculator, told of a stage of maps by Reprise's events. */
final class StockSpeculator {
  private static final JobId JOB = MRBuilderUtils.newJobId(1, 1, 1);

  /** In the order of the private constants that stand for them, from Long.MIN_VALUE. */
  private static final List<String> VERDICTS =
      List.of(
          "ON_SCHEDULE",
          "ALREADY_SPECULATING",
          "TOO_NEW",
          "PROGRESS_IS_GOOD",
          "NOT_RUNNING",
          "TOO_LATE_TO_SPECULATE");

  private final Map<TaskId, Task> tasks = new LinkedHashMap<>();
  private final Map<Integer, Map<Object, TaskAttempt>> attempts = new HashMap<>();
  private final Map<AttemptId, TaskAttemptStatus> statuses = new HashMap<>();
  private final List<Integer> twinned = new ArrayList<>();
  private final DefaultSpeculator speculator;
  private int succeeded;
  private long now;

  StockSpeculator(int maps) {
    for (int index = 0; index < maps; index++) {
      Map<Object, TaskAttempt> own = new LinkedHashMap<>();
      attempts.put(index, own);
      tasks.put(
          taskId(index),
          fake(
              Task.class,
              Map.of(
                  "getType",
                  none -> TaskType.MAP,
                  "getAttempts",
                  none -> own,
                  "getAttempt",
                  own::get)));
    }
    Job job =
        fake(
            Job.class,
            Map.of(
                "getTasks",
                type -> tasks,
                "getTask",
                tasks::get,
                "getTotalMaps",
                none -> maps,
                "getCompletedMaps",
                none -> succeeded));
    EventHandler<TaskEvent> handler = event -> twinned.add(event.getTaskID().getId());
    Clock clock = () -> now;
    speculator =
        new DefaultSpeculator(
            new Configuration(false),
            fake(
                AppContext.class,
                Map.of(
                    "getAllJobs",
                    none -> Map.of(JOB, job),
                    "getJob",
                    id -> job,
                    "getEventHandler",
                    none -> handler)),
            clock);
    speculator.handle(new SpeculatorEvent(taskId(0), maps));
  }

  void hear(Event event) {
    now = event.getTime();
    AttemptId id = Events.attemptOf(event);
    switch (event.getKindCase()) {
      case ATTEMPT_STARTED -> start(id);
      case ATTEMPT_PROGRESSED -> {
        statuses.get(id).progress = event.getAttemptProgressed().getProgress();
        speculator.handleAttempt(statuses.get(id));
      }
      case ATTEMPT_SUCCEEDED -> {
        succeeded++;
        statuses.get(id).taskState = TaskAttemptState.SUCCEEDED;
        speculator.handleAttempt(statuses.get(id));
      }
      case ATTEMPT_KILLED -> statuses.get(id).taskState = TaskAttemptState.KILLED;
      case TWIN_QUEUED -> speculator.handle(new SpeculatorEvent(taskId(id.getTask()), 1));
      default -> {}
    }
  }

  private void start(AttemptId id) {
    TaskAttemptStatus status = new TaskAttemptStatus();
    status.id = MRBuilderUtils.newTaskAttemptId(taskId(id.getTask()), id.getNumber());
    status.taskState = TaskAttemptState.RUNNING;
    statuses.put(id, status);
    attempts
        .get(id.getTask())
        .put(
            status.id,
            fake(
                TaskAttempt.class,
                Map.of(
                    "getID",
                    none -> status.id,
                    "getState",
                    none -> status.taskState,
                    "getProgress",
                    none -> status.progress)));
    speculator.handle(new SpeculatorEvent(taskId(id.getTask()), -1));
    speculator.handle(new SpeculatorEvent(status.id, true, now));
  }

  /** One scan of its background thread, and the tasks that it gave a twin. */
  List<Integer> scan() throws ReflectiveOperationException {
    twinned.clear();
    hidden("computeSpeculations").invoke(speculator);
    return List.copyOf(twinned);
  }

  /**
   * The name of its verdict, or the value of a twin. It changes what the speculator remembers, as a
   * scan does.
   */
  String verdictOn(int task) throws ReflectiveOperationException {
    long value =
        (Long)
            hidden("speculationValue", TaskId.class, long.class)
                .invoke(speculator, taskId(task), now);
    return value >= 0 ? Long.toString(value) : VERDICTS.get((int) (value - Long.MIN_VALUE));
  }

  private static Method hidden(String name, Class<?>... parameters) throws NoSuchMethodException {
    Method method = DefaultSpeculator.class.getDeclaredMethod(name, parameters);
    method.setAccessible(true);
    return method;
  }

  private static TaskId taskId(int index) {
    return MRBuilderUtils.newTaskId(JOB, index, TaskType.MAP);
  }

  /** Each answer is given the call's first argument. */
  private static <T> T fake(Class<T> type, Map<String, UnaryOperator<Object>> answers) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (self, method, arguments) ->
                switch (method.getName()) {
                  case "hashCode" -> System.identityHashCode(self);
                  case "equals" -> self == arguments[0];
                  default ->
                      answers.get(method.getName()).apply(arguments == null ? null : arguments[0]);
                }));
  }
}
