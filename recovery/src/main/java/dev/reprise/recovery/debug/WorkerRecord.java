package dev.reprise.recovery.debug;

/** What a history says of a worker. Its times are zero where it does not say. */
final class WorkerRecord {
  final String id;
  final String node;
  long launchTime;
  long attachTime;
  int nodeWebPort;

  WorkerRecord(String id, String node) {
    this.id = id;
    this.node = node.intern();
  }

  /** Whether the history has its events, and so will tell of its end. */
  boolean isFollowed() {
    return launchTime > 0 || attachTime > 0;
  }
}
