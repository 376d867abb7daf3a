package dev.reprise.mapreduce.master;

import static java.util.Objects.requireNonNull;

import dev.reprise.engine.Services;
import dev.reprise.engine.client.JobReplica;
import dev.reprise.engine.master.Master;
import dev.reprise.proto.Event;
import dev.reprise.proto.StageSpec;
import dev.reprise.state.State;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.function.Function;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** The job of a master in this process. Its replica is built only when someone first asks. */
final class FollowedJob {
  /** A generous guess at what a replica holds for a task with the usual counters. */
  private static final long BYTES_PER_TASK = 3 << 10;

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
      checkRoom();
      catchUpTo(Services.await(master.inspect(State::position)));
    }
    replica.checkNotLost();
    return replica.read(reader);
  }

  /** A question must not be able to end the master. */
  private void checkRoom() throws IOException {
    long tasks =
        Services.await(
            master.inspect(
                state ->
                    requireNonNull(state.job(replica.jobId())).stages().stream()
                        .filter(stage -> stage.role() == StageSpec.Role.WORK)
                        .mapToLong(stage -> stage.spec().getTasks())
                        .sum()));
    if (tasks * BYTES_PER_TASK > Runtime.getRuntime().maxMemory()) {
      throw ServedJob.refusal(
          "to report on "
              + tasks
              + " tasks, the master needs a heap of "
              + ((tasks * BYTES_PER_TASK) >> 20)
              + " MB; see "
              + MRJobConfig.MR_AM_COMMAND_OPTS);
    }
  }

  private synchronized void catchUpTo(long position) throws InterruptedIOException {
    if (!following) {
      following = true;
      var unused =
          master
              .eventsAfter(0)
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
