package dev.reprise.system.jobs.local;

import dev.reprise.system.jobs.ProbeJob;

/** The probe's mapper, slow enough for a kill to find it at work. */
public final class SlowMapper extends ProbeJob.Emit {
  @Override
  protected void cleanup(Context context) throws InterruptedException {
    Thread.sleep(300);
  }
}
