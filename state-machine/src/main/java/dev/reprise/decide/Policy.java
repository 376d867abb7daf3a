package dev.reprise.decide;

import org.jspecify.annotations.Nullable;

/**
 * The master's patience, in milliseconds of active time. It shapes new events, never old ones.
 *
 * @param progressWindow the least time between two progress events of one attempt
 * @param countersWindow the least time between two of those that carry counters
 * @param stall how far apart two ticks may lie before the rest counts as a stall
 * @param workerStart how long a launched worker may take to dial
 * @param workerAbsence how long a worker may be without a line
 * @param workerExit how long a retired worker may take to exit
 * @param workerIdle how long a worker is kept without work
 * @param lease how long a commit grant lasts unless it is renewed
 * @param starvation how long attempts that only wait may hold every worker while work waits for one
 * @param sharing null unless the master is a session
 */
public record Policy(
    long progressWindow,
    long countersWindow,
    long stall,
    long workerStart,
    long workerAbsence,
    long workerExit,
    long workerIdle,
    long lease,
    long starvation,
    @Nullable Sharing sharing) {
  public static final Policy DEFAULT =
      new Policy(500, 10_000, 3_000, 600_000, 60_000, 10_000, 3_000, 180_000, 5_000, null);

  public Policy withPatience(long workerAbsence, long lease) {
    return new Policy(
        progressWindow,
        countersWindow,
        stall,
        workerStart,
        workerAbsence,
        workerExit,
        workerIdle,
        lease,
        starvation,
        sharing);
  }

  public Policy withSharing(Sharing sharing, long workerIdle) {
    return new Policy(
        progressWindow,
        countersWindow,
        stall,
        workerStart,
        workerAbsence,
        workerExit,
        workerIdle,
        lease,
        starvation,
        sharing);
  }

  /** With the latest of what {@link Sharing#room} says. */
  public Policy withRoom(int room) {
    return sharing == null || sharing.room() == room
        ? this
        : withSharing(
            new Sharing(sharing.warmPool(), sharing.minimum(), sharing.maximum(), room),
            workerIdle);
  }
}
