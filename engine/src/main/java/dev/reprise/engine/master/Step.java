package dev.reprise.engine.master;

import dev.reprise.proto.Event;
import dev.reprise.proto.Snapshot;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one command led to. Its effects may run only once its events are durable. */
record Step(
    List<Event> events, boolean sync, @Nullable Snapshot snapshot, List<Runnable> effects) {}
