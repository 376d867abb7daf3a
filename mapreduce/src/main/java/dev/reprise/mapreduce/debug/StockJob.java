package dev.reprise.mapreduce.debug;

import dev.reprise.mapreduce.Names;
import dev.reprise.proto.AttemptStarted;
import dev.reprise.proto.AttemptSucceeded;
import dev.reprise.proto.CounterName;
import dev.reprise.proto.CounterValues;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.JobState;
import dev.reprise.proto.MasterStarted;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the records of a {@code .jhist} file say of their job, in whatever order they come. */
final class StockJob {
  private static final Pattern ID =
      Pattern.compile("(?:task|attempt)_.+_([mr])_(\\d{1,9})(?:_(\\d{1,9}))?");

  /** Its times are zero where the file has none. */
  static final class StockAttempt {
    final AttemptStarted.Builder start = AttemptStarted.newBuilder();
    final AttemptSucceeded.Builder success = AttemptSucceeded.newBuilder();
    long startTime;
    long endTime;
    long shuffleEnd;
    long sortEnd;
    JobState outcome = JobState.RUNNING;
    String error = "";

    /** FAILED or KILLED, if it succeeded and was given up later. */
    @Nullable JobState revoked;
  }

  static final class StockTask {
    final NavigableMap<Integer, StockAttempt> attempts = new TreeMap<>();
    boolean hasFailed;
  }

  final JobSpec.Builder spec = JobSpec.newBuilder();
  final Map<String, Long> totals = new HashMap<>();
  final NavigableMap<Integer, StockTask> maps = new TreeMap<>();
  final NavigableMap<Integer, StockTask> reduces = new TreeMap<>();
  final NavigableMap<Long, MasterStarted> masters = new TreeMap<>();
  final List<CounterName> counterNames = new ArrayList<>();
  long submitTime;
  long launchTime;
  long finishTime;
  JobState state = JobState.RUNNING;
  String diagnostics = "";

  private final Map<String, Map<String, Integer>> counterIds = new HashMap<>();

  void accept(String type, Fields event) {
    switch (type) {
      case "AM_STARTED" -> acceptMaster(event);
      case "JOB_SUBMITTED" -> {
        spec.setId(event.text("jobid"))
            .setName(event.text("jobName"))
            .setUser(event.text("userName"));
        submitTime = event.number("submitTime");
      }
      case "JOB_INITED" -> {
        launchTime = event.number("launchTime");
        totals.put(Names.MAP, event.number("totalMaps"));
        totals.put(Names.REDUCE, event.number("totalReduces"));
      }
      case "JOB_FINISHED" -> finish(JobState.SUCCEEDED, event);
      case "JOB_FAILED", "JOB_ERROR" -> finish(JobState.FAILED, event);
      case "JOB_KILLED" -> finish(JobState.KILLED, event);
      case "TASK_FAILED" -> {
        Matcher id = ID.matcher(event.text("taskid"));
        if (id.matches()) {
          taskOf(id).hasFailed = event.text("status").equals("FAILED");
        }
      }
      default -> {
        Matcher id = ID.matcher(event.text("attemptId"));
        if (id.matches() && id.group(3) != null) {
          acceptOfAttempt(
              type,
              event,
              taskOf(id)
                  .attempts
                  .computeIfAbsent(Integer.parseInt(id.group(3)), number -> new StockAttempt()));
        }
      }
    }
  }

  private StockTask taskOf(Matcher id) {
    return (id.group(1).equals("m") ? maps : reduces)
        .computeIfAbsent(Integer.parseInt(id.group(2)), index -> new StockTask());
  }

  private void acceptMaster(Fields event) {
    String node = event.text("nodeManagerHost") + ":" + event.number("nodeManagerPort");
    masters.putIfAbsent(
        event.number("startTime"),
        MasterStarted.newBuilder()
            .setEpoch(masters.size() + 1)
            .setPlace(event.text("containerId") + " on " + node)
            .setContainer(event.text("containerId"))
            .setNode(node)
            .setNodeWebPort((int) event.number("nodeManagerHttpPort"))
            .build());
  }

  private void finish(JobState outcome, Fields event) {
    state = outcome;
    finishTime = event.number("finishTime");
    diagnostics = event.text("diagnostics");
  }

  private void acceptOfAttempt(String type, Fields event, StockAttempt attempt) {
    if (type.endsWith("_STARTED")) {
      attempt.startTime = event.number("startTime");
      attempt
          .start
          .setWorker(event.text("containerId"))
          .setNode(event.text("trackerName").intern())
          .setLocality(localityOf(type, event.text("locality")));
      return;
    }
    JobState outcome =
        type.endsWith("_FINISHED")
            ? JobState.SUCCEEDED
            : type.endsWith("_FAILED") ? JobState.FAILED : JobState.KILLED;
    attempt.error = outcome == JobState.SUCCEEDED ? attempt.error : event.text("error");
    if (attempt.outcome == JobState.SUCCEEDED && outcome != JobState.SUCCEEDED) {
      attempt.revoked = outcome;
    } else if (attempt.outcome == JobState.RUNNING) {
      attempt.outcome = outcome;
      attempt.endTime = event.number("finishTime");
      attempt.shuffleEnd = event.number("shuffleFinishTime");
      attempt.sortEnd = event.number("sortFinishTime");
      if (outcome == JobState.SUCCEEDED) {
        attempt.success.setStatus(event.text("state")).setCounters(countersOf(event));
      }
    }
  }

  private static AttemptStarted.Locality localityOf(String type, String locality) {
    return switch (type.startsWith("MAP") ? locality : "") {
      case "NODE_LOCAL" -> AttemptStarted.Locality.HOST;
      case "RACK_LOCAL" -> AttemptStarted.Locality.RACK;
      default -> AttemptStarted.Locality.NO_PREFERENCE;
    };
  }

  private CounterValues countersOf(Fields event) {
    CounterValues.Builder values = CounterValues.newBuilder();
    for (Fields group : event.record("counters").records("groups")) {
      Map<String, Integer> ids =
          counterIds.computeIfAbsent(group.text("name"), name -> new HashMap<>());
      for (Fields counter : group.records("counts")) {
        values
            .addIds(ids.computeIfAbsent(counter.text("name"), name -> declare(group, counter)))
            .addValues(counter.number("value"));
      }
    }
    return values.build();
  }

  private int declare(Fields group, Fields counter) {
    counterNames.add(
        CounterName.newBuilder()
            .setGroup(group.text("name"))
            .setGroupLabel(group.text("displayName"))
            .setName(counter.text("name"))
            .setLabel(counter.text("displayName"))
            .build());
    return counterNames.size() - 1;
  }
}
