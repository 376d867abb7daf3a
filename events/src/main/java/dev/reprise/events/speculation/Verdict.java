package dev.reprise.events.speculation;

/** What a policy makes of one task. Apart from the last, these are the names that Hadoop uses. */
public enum Verdict {
  /** Nothing shows that it is slower than it should be. */
  ON_SCHEDULE,
  ALREADY_SPECULATING,
  /** It has not been watched for long enough. */
  TOO_NEW,
  /** It is about to end. */
  PROGRESS_IS_GOOD,
  /** It has no attempt that is working: none at all, or one that waits for its input. */
  NOT_RUNNING,
  /** A twin would end no sooner. */
  TOO_LATE_TO_SPECULATE,
  SPECULATE
}
