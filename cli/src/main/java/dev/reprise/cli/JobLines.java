package dev.reprise.cli;

import dev.reprise.proto.api.JobInfo;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** A job's figures, as the commands about sessions write them. */
final class JobLines {
  private JobLines() {}

  static String submitted(JobInfo job) {
    return Instant.ofEpochMilli(job.getSubmitTime()).truncatedTo(ChronoUnit.SECONDS).toString();
  }

  /** So far, if it has not finished. */
  static String took(JobInfo job) {
    long end = job.getFinishTime() > 0 ? job.getFinishTime() : System.currentTimeMillis();
    Duration time = Duration.ofMillis(Math.max(0, end - job.getSubmitTime()));
    if (time.toHours() > 0) {
      return time.toHours() + "h" + time.toMinutesPart() + "m";
    }
    if (time.toMinutes() > 0) {
      return time.toMinutes() + "m" + time.toSecondsPart() + "s";
    }
    return time.toSeconds() > 0
        ? time.toSeconds() + "." + time.toMillisPart() / 100 + "s"
        : time.toMillis() + "ms";
  }

  static String percent(float progress) {
    return (int) (progress * 100) + "%";
  }
}
