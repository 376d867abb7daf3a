package dev.reprise.decide;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Event;
import dev.reprise.state.Attempt;
import dev.reprise.state.Events;
import dev.reprise.state.State;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The events that follow from one command, to be stored whole or not at all. Each is applied as it
 * is added, so that the next rule sees it.
 */
public final class Decision {
  private final State state;
  private final Policy policy;
  private final long time;
  private final Consumer<Event> afterEach;
  private final List<Event> events = new ArrayList<>();
  private final Set<String> workers = new LinkedHashSet<>();
  private boolean needsSync;
  private String refusal = "";

  Decision(State state, Policy policy, long now, Consumer<Event> afterEach) {
    this.afterEach = afterEach;
    this.state = state;
    this.policy = policy;
    this.time = Math.max(now, state.time());
  }

  public List<Event> events() {
    return Collections.unmodifiableList(events);
  }

  /** Whether the events must survive a power cut before anything is done about them. */
  public boolean needsSync() {
    return needsSync;
  }

  /** Why the command was refused; empty if it was not. */
  public String refusal() {
    return refusal;
  }

  /** The workers that changed, or whose attempts did. */
  public Set<String> touchedWorkers() {
    return Collections.unmodifiableSet(workers);
  }

  State state() {
    return state;
  }

  Policy policy() {
    return policy;
  }

  long time() {
    return time;
  }

  /** The active time that has passed since then. */
  long elapsedSince(long activeTime) {
    return state.activeTime() + (time - state.time()) - activeTime;
  }

  void emit(Event.Builder kind) {
    Event event = kind.setPosition(state.position() + 1).setTime(time).build();
    AttemptId id = Events.attemptOf(event);
    Attempt attempt = id == null ? null : state.attempt(id);
    if (attempt != null) {
      workers.add(attempt.worker());
    } else if (event.hasAttemptStarted()) {
      workers.add(event.getAttemptStarted().getWorker());
    } else if (!Events.workerOf(event).isEmpty()) {
      workers.add(Events.workerOf(event));
    }
    state.apply(event);
    events.add(event);
    afterEach.accept(event);
  }

  void emitAndSync(Event.Builder kind) {
    emit(kind);
    needsSync = true;
  }

  void refuse(String reason) {
    refusal = reason;
  }
}
