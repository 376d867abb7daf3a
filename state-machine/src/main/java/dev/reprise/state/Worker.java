package dev.reprise.state;

import dev.reprise.proto.Host;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A process that runs attempts. */
public final class Worker {
  private final String id;
  final List<Attempt> attempts = new ArrayList<>();
  String node;
  String pool;
  Workers.@Nullable Pool indexedIn;
  Host host = Host.getDefaultInstance();
  int slots;
  boolean attached;
  boolean retired;
  long since;

  Worker(String id, String node, String pool) {
    this.id = id;
    this.node = node;
    this.pool = pool;
  }

  public String id() {
    return id;
  }

  public String node() {
    return node;
  }

  /** As tasks name it in their preferences; empty where that is unknown. */
  public Host host() {
    return host;
  }

  public String pool() {
    return pool;
  }

  /** Whether it has been launched but never heard from. */
  public boolean isStarting() {
    return slots == 0;
  }

  /** Whether it has a line to the present master. */
  public boolean isAttached() {
    return attached;
  }

  public boolean isRetired() {
    return retired;
  }

  /** The active time at which it was launched, attached, detached, retired, or ended an attempt. */
  public long since() {
    return since;
  }

  /** A copy of its attempts that may still act. */
  public List<Attempt> attempts() {
    return List.copyOf(attempts);
  }

  public boolean hasRunningAttempt() {
    return attempts.stream().anyMatch(Attempt::isRunning);
  }

  boolean hasFreeSlot() {
    return attached && !retired && attempts.size() < slots;
  }
}
