package dev.reprise.state;

import dev.reprise.proto.Pace;
import dev.reprise.proto.Runtimes;

/** Keeps the few figures by which attempts of a stage can be compared, whatever their phases. */
final class Paces {
  private static final float STEP = 0.05f;

  private Paces() {}

  static Pace begin(long now, float progress, long size) {
    return Pace.newBuilder()
        .setWorkingSince(now)
        .setAdvancedAt(now)
        .setStepSince(now)
        .setStepProgress(progress)
        .setSize(size)
        .build();
  }

  /** After an outage. One that had shown no steady advance may have stood still all along. */
  static Pace resume(Pace pace, long now, float progress) {
    long unseenPause = pace.getSlowestMillis() == 0 ? now - pace.getWorkingSince() : 0;
    return beginStep(pace, now, progress)
        .setLongestPauseMillis(Math.max(pace.getLongestPauseMillis(), unseenPause))
        .build();
  }

  private static Pace.Builder beginStep(Pace pace, long now, float progress) {

    return pace.toBuilder().setAdvancedAt(now).setStepSince(now).setStepProgress(progress);
  }

  /**
   * Attempts work on while active time stands still, and would otherwise seem to have been quick.
   */
  static void addUnseenWork(Attempt attempt, long millis) {
    if (attempt.isMeasured()) {
      attempt.startedAt -= millis;
      attempt.pace =
          attempt.pace.toBuilder().setWorkingSince(attempt.pace.getWorkingSince() - millis).build();
    }
  }

  static Pace advance(Pace pace, long now, float progress) {
    long pause = now - pace.getAdvancedAt();
    // A pause like none before is a figure of its own, and says nothing of the rate.
    if (pause > 1.5 * pace.getLongestPauseMillis()) {
      return beginStep(pace, now, progress).setLongestPauseMillis(pause).build();
    }
    Pace.Builder next =
        pace.toBuilder()
            .setAdvancedAt(now)
            .setLongestPauseMillis(Math.max(pace.getLongestPauseMillis(), pause));

    float gain = progress - pace.getStepProgress();
    if (gain >= STEP || progress >= 1) {
      long atThisRate = (long) ((now - pace.getStepSince()) / (double) Math.max(STEP, gain));
      next.setSlowestMillis(Math.max(pace.getSlowestMillis(), atThisRate))
          .setStepSince(now)
          .setStepProgress(progress);
    }
    return next.build();
  }

  static Runtimes add(Runtimes sums, Attempt succeeded, long now) {
    Pace pace = advance(succeeded.pace, now, 1);
    return Runtimes.newBuilder()
        .setCount(sums.getCount() + 1)
        .setMillis(sums.getMillis() + now - succeeded.startedAt)
        .setWorkingMillis(sums.getWorkingMillis() + now - pace.getWorkingSince())
        .setLongestPauseMillis(sums.getLongestPauseMillis() + pace.getLongestPauseMillis())
        .setSlowestMillis(sums.getSlowestMillis() + pace.getSlowestMillis())
        .setSize(sums.getSize() + pace.getSize())
        .build();
  }
}
