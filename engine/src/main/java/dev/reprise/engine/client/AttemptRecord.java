package dev.reprise.engine.client;

import com.google.protobuf.ByteString;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptStarted;
import dev.reprise.proto.CounterValues;
import dev.reprise.proto.JobState;

/** All that a job's events say of one attempt. */
public final class AttemptRecord {
  private final AttemptStarted start;
  private final long startTime;
  long endTime;
  JobState verdict = JobState.RUNNING;
  String reason = "";
  String status = "";
  float progress;
  CounterValues counters = CounterValues.getDefaultInstance();
  ByteString result = ByteString.EMPTY;

  AttemptRecord(AttemptStarted start, long startTime) {
    this.start = start;
    this.startTime = startTime;
  }

  public AttemptId id() {
    return start.getAttempt();
  }

  /** Where and why it was started. */
  public AttemptStarted start() {
    return start;
  }

  public long startTime() {
    return startTime;
  }

  /** Zero while it is running. */
  public long endTime() {
    return endTime;
  }

  /** A success becomes FAILED or KILLED if its output is lost and made again. */
  public JobState verdict() {
    return verdict;
  }

  public boolean isRunning() {
    return verdict == JobState.RUNNING;
  }

  /** Why it failed or was killed. */
  public String reason() {
    return reason;
  }

  /** The last text that it reported. */
  public String status() {
    return status;
  }

  public float progress() {
    return progress;
  }

  public CounterValues counters() {
    return counters;
  }

  public ByteString result() {
    return result;
  }
}
