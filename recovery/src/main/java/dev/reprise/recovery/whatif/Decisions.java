package dev.reprise.recovery.whatif;

import dev.reprise.decide.Twins;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Event;
import dev.reprise.proto.debug.WhatIf;
import dev.reprise.state.Events;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The first decision of each kind about each attempt. Later ones follow from those. */
final class Decisions {
  private record Key(WhatIf.Decision.Kind kind, AttemptId attempt) {}

  private final Map<Key, WhatIf.Decision> first = new LinkedHashMap<>();

  static WhatIf.Decision.Builder of(WhatIf.Decision.Kind kind, AttemptId attempt, long time) {
    return WhatIf.Decision.newBuilder().setKind(kind).setAttempt(attempt).setTime(time);
  }

  /** The decision that an event records, if it records one. */
  static Optional<WhatIf.Decision> recordedBy(Event event) {
    AttemptId attempt = Events.attemptOf(event);
    if (attempt == null) {
      return Optional.empty();
    }
    WhatIf.Decision.Builder decision =
        of(WhatIf.Decision.Kind.QUEUE_TWIN, attempt, event.getTime());
    if (event.hasTwinQueued()) {
      return Optional.of(decision.setEstimate(event.getTwinQueued().getEstimate()).build());
    }
    if (event.hasTwinWithdrawn()) {
      return Optional.of(decision.setKind(WhatIf.Decision.Kind.WITHDRAW_TWIN).build());
    }
    return event.getAttemptKilled().getReason().equals(Twins.HOPELESS)
        ? Optional.of(decision.setKind(WhatIf.Decision.Kind.STOP_TWIN).build())
        : Optional.empty();
  }

  void add(WhatIf.Decision decision) {
    first.putIfAbsent(new Key(decision.getKind(), decision.getAttempt()), decision);
  }

  boolean hasTwinFor(AttemptId attempt) {
    return first.containsKey(new Key(WhatIf.Decision.Kind.QUEUE_TWIN, attempt));
  }

  Collection<WhatIf.Decision> all() {
    return first.values();
  }

  /**
   * Where the replayed decisions differ from these, in order of time. Equal estimates come from the
   * same window, so times, which lag by the master's own delay, are not compared.
   */
  List<WhatIf.Change> changesIn(Decisions replayed) {
    Set<Key> keys = new LinkedHashSet<>(first.keySet());
    keys.addAll(replayed.first.keySet());
    List<WhatIf.Change> changes = new ArrayList<>();
    for (Key key : keys) {
      WhatIf.Decision was = first.get(key);
      WhatIf.Decision now = replayed.first.get(key);
      if (was == null || now == null || !was.getEstimate().equals(now.getEstimate())) {
        WhatIf.Change.Builder change = WhatIf.Change.newBuilder();
        Optional.ofNullable(was).ifPresent(change::setRecorded);
        Optional.ofNullable(now).ifPresent(change::setReplayed);
        changes.add(change.build());
      }
    }
    changes.sort(
        Comparator.comparingLong(
            change ->
                (change.hasReplayed() ? change.getReplayed() : change.getRecorded()).getTime()));
    return changes;
  }
}
