package dev.reprise.engine.embedded;

import com.google.protobuf.ByteString;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.CounterValues;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * What a job's events add up to for its submitter. It keeps nothing for a task but a last stage's
 * result.
 */
public final class JobOutcome {
  private final Map<String, ByteString[]> outputs = new LinkedHashMap<>();
  private final List<String> counterNames = new ArrayList<>();
  private long[] totals = new long[0];
  private JobState state = JobState.RUNNING;
  private String reason = "";

  public static Mono<JobOutcome> of(Flux<Event> events) {
    return upToEnd(events).collect(JobOutcome::new, JobOutcome::add);
  }

  /** Fails if the events end before the job does. */
  public static Flux<Event> upToEnd(Flux<Event> events) {
    return events
        .concatWith(Mono.error(() -> new IOException("the engine was closed before the job ended")))
        .takeUntil(event -> event.hasJobFinished() || event.hasJobArchived())
        .filter(event -> !event.hasJobArchived());
  }

  /** Takes the job's next event. */
  public void add(Event event) {
    switch (event.getKindCase()) {
      case JOB_SUBMITTED ->
          event
              .getJobSubmitted()
              .getSpec()
              .getStagesList()
              .forEach(
                  stage -> {
                    stage.getInputsList().forEach(edge -> outputs.remove(edge.getFrom()));
                    outputs.put(stage.getName(), new ByteString[stage.getTasks()]);
                  });
      case COUNTERS_DECLARED -> {
        event
            .getCountersDeclared()
            .getNamesList()
            .forEach(name -> counterNames.add(name.getName()));
        totals = Arrays.copyOf(totals, counterNames.size());
      }
      case ATTEMPT_SUCCEEDED -> {
        CounterValues values = event.getAttemptSucceeded().getCounters();
        for (int index = 0; index < values.getIdsCount(); index++) {
          totals[values.getIds(index)] += values.getValues(index);
        }
      }
      case TASK_SUCCEEDED -> {
        AttemptId attempt = event.getTaskSucceeded().getAttempt();
        ByteString[] results = outputs.get(attempt.getStage());
        if (results != null) {
          results[attempt.getTask()] = event.getTaskSucceeded().getResult();
        }
      }
      case JOB_STOPPING -> reason = event.getJobStopping().getReason();
      case JOB_FINISHED -> state = event.getJobFinished().getState();
      default -> {}
    }
  }

  public JobState state() {
    return state;
  }

  public String reason() {
    return reason;
  }

  /** The stages that no other waits for. */
  public List<String> lastStages() {
    return List.copyOf(outputs.keySet());
  }

  public List<byte[]> outputs(String stage) {
    ByteString[] results = outputs.get(stage);
    if (results == null) {
      throw new IllegalArgumentException(
          "'" + stage + "' is none of the job's last stages, " + outputs.keySet());
    }
    return Stream.of(results).map(ByteString::toByteArray).toList();
  }

  public Map<String, Long> counters() {
    Map<String, Long> counters = new TreeMap<>();
    for (int index = 0; index < totals.length; index++) {
      counters.merge(counterNames.get(index), totals[index], Long::sum);
    }
    return counters;
  }
}
