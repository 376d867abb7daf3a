package dev.reprise.system.jobs.yarn;

import dev.reprise.system.jobs.ProbeJob;

/** Each task has counters that no other has. */
public final class CountingMapper extends ProbeJob.Emit {
  public static final int COUNTERS = 20;

  @Override
  protected void setup(Context context) {
    for (int index = 0; index < COUNTERS; index++) {
      context
          .getCounter("own", context.getTaskAttemptID().getTaskID().getId() + "-" + index)
          .increment(1);
    }
  }
}
