package dev.reprise.engine.embedded;

import com.google.protobuf.MessageLite;
import dev.reprise.engine.JobFolder;
import dev.reprise.engine.ResourceProvider;
import dev.reprise.engine.blob.NodeFiles;
import dev.reprise.engine.wire.Peer;
import dev.reprise.engine.worker.AttemptThreads;
import dev.reprise.engine.worker.HeldAttempt;
import dev.reprise.engine.worker.Identity;
import dev.reprise.engine.worker.WorkerCore;
import dev.reprise.proto.Command;
import dev.reprise.proto.FromMaster;
import dev.reprise.proto.Launch;
import dev.reprise.proto.LiveJobs;
import dev.reprise.proto.ToMaster;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * A worker inside its master's process. Its line is a method call, and its exit the end of its
 * thread.
 */
final class ThreadWorker implements WorkerCore.Host {
  static final String NODE = "local";

  private final ResourceProvider.Context master;
  private final NodeFiles files;
  private final Path logs;
  private final Consumer<LiveJobs> sweeper;
  private final AttemptThreads threads;
  private final WorkerCore core;
  private final Peer toWorker = peer(this::obey);
  private final Peer toMaster = peer(this::tell);

  ThreadWorker(
      Identity identity,
      ResourceProvider.Context master,
      NodeFiles files,
      Path logs,
      Consumer<LiveJobs> sweeper) {
    this.master = master;
    this.files = files;
    this.logs = logs;
    this.sweeper = sweeper;
    this.threads = new AttemptThreads("reprise-" + identity.id());
    // Its master cannot go away without it.
    this.core = new WorkerCore(identity, Duration.ofDays(1), this);
  }

  AttemptThreads threads() {
    return threads;
  }

  void attach() {
    core.attach(toMaster, master.address().epoch());
  }

  void beat() {
    if (!threads.isCancelled()) {
      threads.giveBackWaiting();
      core.beat();
    }
  }

  private void obey(MessageLite message) {
    core.obey(toMaster, ((FromMaster) message).getOrders());
  }

  private void tell(MessageLite message) {
    ToMaster said = (ToMaster) message;
    Command.Builder command = Command.newBuilder();
    master
        .lines()
        .accept(
            (said.hasAttach()
                    ? command.setAttachWorker(said.getAttach())
                    : command.setWorkerReport(said.getReport()))
                .build(),
            toWorker);
  }

  private Peer peer(Consumer<MessageLite> receiver) {
    return new Peer() {
      @Override
      public void send(MessageLite message) {
        receiver.accept(message);
      }

      @Override
      public void hangUp() {
        threads.cancel();
      }
    };
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public void run(HeldAttempt attempt) {
    threads.run(attempt);
  }

  @Override
  public JobFolder folderOf(Launch launch) {
    return files.folderOf(
        launch.getAttempt().getJob(), launch.getJobPosition(), launch.getJobFilesList());
  }

  @Override
  public Path logFolder() {
    return logs;
  }

  @Override
  public void sweep(LiveJobs live) {
    threads.sweep(live);
    sweeper.accept(live);
  }

  @Override
  public void exit(int status, String reason, boolean atOnce) {
    threads.cancel();
  }
}
