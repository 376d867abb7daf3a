package dev.reprise.recovery.whatif;

import dev.reprise.decide.Twins;
import dev.reprise.events.speculation.Observation;
import dev.reprise.events.speculation.StageWindow;
import dev.reprise.proto.Pace;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Shows a policy the twins that it has asked for, in place of those that were recorded. */
final class ImaginedTwins {
  private ImaginedTwins() {}

  static StageWindow in(StageWindow window, Decisions recorded, Decisions replayed) {
    List<Observation> running = new ArrayList<>(window.running().size());

    for (Observation task : window.running()) {
      boolean isWanted = replayed.hasTwinFor(task.attempt());
      Observation shown = task;
      if (isWanted != recorded.hasTwinFor(task.attempt())) {
        shown = withTwin(task, isWanted ? unheardTwin(task, window.now()) : null);
      }
      running.add(shown);
    }
    if (running.equals(window.running())) {
      return window;
    }
    int twins = (int) running.stream().filter(task -> task.twin() != null).count();
    return new StageWindow(
        window.position(),
        window.now(),
        window.job(),
        window.stage(),
        window.succeededTasks(),
        window.waitingTasks(),
        window.awaitsInput(),
        Twins.room(window.stage(), running.size(), twins),
        window.succeeded(),
        running);
  }

  private static Observation withTwin(Observation task, @Nullable Observation twin) {
    return new Observation(
        task.attempt(),
        task.startedAt(),
        task.heardAt(),
        task.progress(),
        task.pace(),
        task.rate(),
        twin,
        false,
        twin != null,
        task.isCommitting(),
        task.isUnheard());
  }

  /** Nothing is known of how it would have fared, so nothing can be held against it. */
  private static Observation unheardTwin(Observation task, long now) {
    return new Observation(
        task.attempt().toBuilder().setNumber(task.attempt().getNumber() + 1).build(),
        now,
        now,
        0,
        Pace.newBuilder().setWorkingSince(now).setAdvancedAt(now).setStepSince(now).build(),
        Double.NaN,
        null,
        false,
        false,
        false,
        false);
  }
}
