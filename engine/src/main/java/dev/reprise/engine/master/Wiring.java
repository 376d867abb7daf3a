package dev.reprise.engine.master;

import static java.util.Objects.requireNonNull;

import dev.reprise.decide.Backlog;
import dev.reprise.engine.ResourceProvider;
import dev.reprise.proto.Event;
import dev.reprise.proto.WorkerReport;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Carries out what a loop asks of the world. */
final class Wiring implements MasterLoop.Effects {
  private final ResourceProvider resources;
  private final EventFeed feed;
  private final Archiver archiver;
  private final Executor archiverThread;
  private volatile @Nullable MasterLoop loop;

  Wiring(ResourceProvider resources, EventFeed feed, Archiver archiver, Executor archiverThread) {
    this.resources = resources;
    this.feed = feed;
    this.archiver = archiver;
    this.archiverThread = archiverThread;
  }

  /** The loop needs its effects first. */
  void answerTo(MasterLoop started) {
    loop = started;
  }

  @Override
  public void provide(List<String> released, List<Backlog.Demand> demand) {
    resources.update(released, demand);
  }

  @Override
  public void attached(String worker) {
    resources.attached(worker);
  }

  @Override
  public void measured(WorkerReport report) {
    resources.measured(report);
  }

  @Override
  public int room() {
    return resources.room();
  }

  @Override
  public void archive(MasterLoop.FinishedJob job) {
    archiverThread.execute(() -> requireNonNull(loop).post(archiver.archive(job)));
  }

  @Override
  public void publish(List<Event> events) {
    events.forEach(archiver.prologues()::note);
    feed.publish(events);
  }
}
