package dev.reprise.engine.sim;

import com.google.protobuf.MessageLite;
import dev.reprise.engine.wire.Peer;
import dev.reprise.proto.ToMaster;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;

/** A connection between a worker and a master. Each direction keeps its order, as TCP does. */
final class SimLine {
  static final long SILENCE_MILLIS = 3_000;

  /** One end. Sending on it delivers to the other. */
  final class End implements Peer {
    private final Timeline.Actor owner;
    private final Deque<MessageLite> arriving = new ArrayDeque<>();
    private Consumer<MessageLite> onMessage;
    private Runnable onClose;
    private End other;
    private boolean closed;
    private long lastArrival;
    private long lastHeard = time.now();

    End(Timeline.Actor owner) {
      this.owner = owner;
    }

    void listen(Consumer<MessageLite> onMessage, Runnable onClose) {
      this.onMessage = onMessage;
      this.onClose = onClose;
    }

    @Override
    public void send(MessageLite message) {
      if (closed || silent || !owner.alive) {
        return;
      }
      boolean isReport = message instanceof ToMaster toMaster && toMaster.hasReport();
      if (isReport && faults.strikes(Fault.MESSAGE_DROP)) {
        return;
      }
      if (isReport && faults.strikes(Fault.MESSAGE_DELAY)) {
        // Overtaken by later ones.
        time.after(time.between(100, 5_000), time.world, () -> other.expect(message, 0));
        return;
      }
      other.expect(
          message,
          faults.strikes(Fault.MESSAGE_DELAY) ? time.between(100, 5_000) : time.between(0, 3));
      if (faults.strikes(Fault.MESSAGE_REPEAT)) {
        other.expect(message, time.between(0, 500));
      }
    }

    private void expect(MessageLite message, long delay) {
      arriving.add(message);
      lastArrival = Math.max(lastArrival, time.now() + delay);
      time.after(
          lastArrival - time.now(),
          owner,
          () -> {
            MessageLite next = arriving.poll();
            if (next != null && !closed) {
              onMessage.accept(next);
            }
          });
    }

    /** The other end learns of it soon or late, and may never get what was on its way. */
    @Override
    public void hangUp() {
      if (!closed) {
        closed = true;
        time.after(0, owner, onClose);
        if (!silent) {
          time.after(
              time.oneIn(4) ? time.between(0, 2_000) : time.between(0, 3),
              other.owner,
              other::hangUp);
        }
      }
    }

    /** Stands for the heartbeats of a real line. Says whether it is still open. */
    boolean checkSilence() {
      if (!silent && other.owner.alive && !other.closed && !time.isFrozen(other.owner)) {
        lastHeard = time.now();
      } else if (time.now() - lastHeard > SILENCE_MILLIS) {
        hangUp();
      }
      return !closed;
    }
  }

  final End atWorker;
  final End atMaster;
  private final Timeline time;
  private final Faults faults;
  private boolean silent;

  SimLine(Timeline time, Faults faults, Timeline.Actor worker, Timeline.Actor master) {
    this.time = time;
    this.faults = faults;
    atWorker = new End(worker);
    atMaster = new End(master);
    atWorker.other = atMaster;
    atMaster.other = atWorker;
  }

  /** From now on nothing gets through, and neither end is told. */
  void silence() {
    silent = true;
  }
}
