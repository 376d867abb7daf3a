package dev.reprise.events.speculation;

import dev.reprise.proto.Runtimes;
import dev.reprise.proto.StageSpec;
import java.util.List;

/**
 * All that a policy is told of a stage when a window closes. It shares nothing with the state.
 *
 * @param position of the event that closed the window
 * @param now in active time
 * @param waitingTasks those that lack a worker for an attempt other than a twin
 * @param room how many twins the caps allow beyond those that are running
 * @param running the oldest running attempt of each task that has one
 */
public record StageWindow(
    long position,
    long now,
    String job,
    StageSpec stage,
    int succeededTasks,
    int waitingTasks,
    boolean awaitsInput,
    int room,
    Runtimes succeeded,
    List<Observation> running) {}
