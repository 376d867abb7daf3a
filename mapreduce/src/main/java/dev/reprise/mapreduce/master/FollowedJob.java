package dev.reprise.mapreduce.master;

import dev.reprise.engine.Services;
import dev.reprise.engine.client.JobReplica;
import dev.reprise.engine.master.Master;
import dev.reprise.proto.Event;
import dev.reprise.state.State;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.function.Function;

/** The job of a master in this process. Its replica is built only when someone first asks. */
final class FollowedJob {
  private final Master master;
  private final JobReplica replica;
  private boolean following;
  private long seen;

  FollowedJob(Master master, String job) {
    this.master = master;
    this.replica = new JobReplica(job, line -> {});
  }

  Master master() {
    return master;
  }

  /** Sees all that the master had decided when it was called. */
  <T> T read(Function<JobReplica.View, T> reader) throws IOException {
    if (!replica.hasEnded()) {
      catchUpTo(Services.await(master.inspect(State::position)));
    }
    replica.checkNotLost();
    return replica.read(reader);
  }

  private synchronized void catchUpTo(long position) throws InterruptedIOException {
    if (!following) {
      following = true;
      var unused =
          master
              .events()
              .subscribe(
                  this::accept,
                  failure -> lose(new IOException(failure)),
                  () -> lose(new IOException("the master has stopped")));
    }
    try {
      while (seen < position && !replica.hasEnded()) {
        wait();
      }
    } catch (InterruptedException e) {
      throw new InterruptedIOException();
    }
  }

  private synchronized void accept(Event event) {
    replica.accept(event);
    seen = event.getPosition();
    notifyAll();
  }

  private synchronized void lose(IOException cause) {
    replica.lose(cause);
    notifyAll();
  }
}
