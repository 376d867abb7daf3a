package dev.reprise.system.jobs.yarn;

import dev.reprise.system.jobs.ProbeJob;
import org.slf4j.LoggerFactory;

/** Names its attempt in the log and on both standard streams. */
public final class TalkativeMapper extends ProbeJob.Emit {
  @Override
  protected void setup(Context context) {
    LoggerFactory.getLogger(TalkativeMapper.class).info("syslog of {}", context.getTaskAttemptID());
    System.out.println("stdout of " + context.getTaskAttemptID());
    System.err.println("stderr of " + context.getTaskAttemptID());
  }
}
