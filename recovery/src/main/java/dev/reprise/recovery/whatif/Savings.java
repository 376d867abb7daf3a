package dev.reprise.recovery.whatif;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Event;
import dev.reprise.proto.debug.WhatIf;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Estimates how much sooner a job's stages would end. It takes each policy's own estimates for
 * true, and a worker for free.
 */
final class Savings {
  private record TaskKey(String stage, int task) {
    static TaskKey of(AttemptId attempt) {
      return new TaskKey(attempt.getStage(), attempt.getTask());
    }
  }

  private final Map<TaskKey, Event> successes = new HashMap<>();

  void accept(Event event) {
    if (event.hasTaskSucceeded()) {
      successes.put(TaskKey.of(event.getTaskSucceeded().getAttempt()), event);
    }
  }

  long estimate(List<WhatIf.Change> changes) {
    Map<TaskKey, Long> ends = new HashMap<>();
    for (WhatIf.Change change : changes) {
      WhatIf.Decision decision = change.hasReplayed() ? change.getReplayed() : change.getRecorded();
      Event success = successes.get(TaskKey.of(decision.getAttempt()));
      if (success != null && decision.getKind() == WhatIf.Decision.Kind.QUEUE_TWIN) {
        ends.merge(TaskKey.of(decision.getAttempt()), endAfter(change, success), Math::min);
      }
    }
    Map<String, Long> before = new HashMap<>();
    Map<String, Long> after = new HashMap<>();
    successes.forEach(
        (task, success) -> {
          before.merge(task.stage(), success.getTime(), Math::max);
          after.merge(task.stage(), ends.getOrDefault(task, success.getTime()), Math::max);
        });
    return sum(before) - sum(after);
  }

  private static long sum(Map<String, Long> ends) {
    return ends.values().stream().mapToLong(Long::longValue).sum();
  }

  private static long endAfter(WhatIf.Change change, Event success) {
    WhatIf.Decision was = change.getRecorded();
    WhatIf.Decision now = change.getReplayed();
    long end = success.getTime();
    boolean twinWon =
        change.hasRecorded() && !success.getTaskSucceeded().getAttempt().equals(was.getAttempt());
    long alone =
        twinWon ? Math.max(end, was.getTime() + was.getEstimate().getRemainingMillis()) : end;
    if (!change.hasReplayed()) {
      return alone;
    }
    // A twin that ran has shown how long one takes.
    return twinWon
        ? Math.min(Math.max(alone, now.getTime()), end + now.getTime() - was.getTime())
        : Math.min(end, now.getTime() + now.getEstimate().getReplacementMillis());
  }
}
