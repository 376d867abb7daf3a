package dev.reprise.engine.worker;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.reprise.engine.JobFolder;
import dev.reprise.engine.TaskContext;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptReport;
import dev.reprise.proto.Counter;
import dev.reprise.proto.Failure;
import dev.reprise.proto.Input;
import dev.reprise.proto.Launch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An attempt on a worker, from its launch until the master has acknowledged its outcome. */
public final class HeldAttempt implements TaskContext {
  private static final int MAX_STATUS_CHARS = 512;
  private static final int MAX_REASON_CHARS = 16_384;
  private static final Duration LAST_WORDS = Duration.ofSeconds(5);

  private final WorkerCore worker;
  private final Launch launch;
  private final BlockingQueue<Input> inputs = new LinkedBlockingQueue<>();
  private final CountDownLatch granted = new CountDownLatch(1);
  private final CountDownLatch dropped = new CountDownLatch(1);
  private volatile @Nullable AttemptThreads threads;

  // The rest is guarded by the worker's lock.
  private final AttemptReport.Builder report;
  private final Map<String, AttemptId> unreadable = new LinkedHashMap<>();
  private long leaseEnd;

  HeldAttempt(WorkerCore worker, Launch launch) {
    this.worker = worker;
    this.launch = launch;
    this.report = AttemptReport.newBuilder().setAttempt(launch.getAttempt());
  }

  @Override
  public Launch launch() {
    return launch;
  }

  @Override
  public String node() {
    return worker.identity().node();
  }

  @Override
  public JobFolder jobFolder() {
    return worker.host().folderOf(launch);
  }

  @Override
  public @Nullable Path logFolder() {
    return worker.host().logFolder();
  }

  void runOn(AttemptThreads owner) {
    threads = owner;
  }

  @Override
  public ClassLoader jobClasses() throws IOException {
    return requireNonNull(threads).classesOf(this);
  }

  @Override
  public boolean isCancelled() {
    return requireNonNull(threads).isCancelled();
  }

  @Override
  public void reportProgress(float progress, String status) {
    synchronized (worker) {
      report
          .setBeats(report.getBeats() + 1)
          .setProgress(progress)
          .setStatus(shorten(status, MAX_STATUS_CHARS));
    }
  }

  @Override
  public void reportSize(long size) {
    synchronized (worker) {
      report.setSize(size);
    }
  }

  @Override
  public void reportCounters(List<Counter> counters) {
    synchronized (worker) {
      report.clearCounters().addAllCounters(counters);
    }
  }

  @Override
  public void reportUnreadable(AttemptId producer) {
    synchronized (worker) {
      unreadable.put(taskOf(producer), producer);
    }
  }

  @Override
  public @Nullable Input nextInput(Duration patience) throws InterruptedException {
    return inputs.poll(patience.toNanos(), TimeUnit.NANOSECONDS);
  }

  /** Asks for the grant without waiting for it. */
  public void requestCommitGrant() {
    synchronized (worker) {
      report.setWantsCommit(true);
      worker.report();
    }
  }

  public boolean isGranted() {
    return granted.getCount() == 0;
  }

  @Override
  public void awaitCommitGrant() throws InterruptedException {
    requestCommitGrant();
    granted.await();
  }

  @Override
  public void retireWorker(String reason) {
    worker.retire(reason);
  }

  @Override
  public void failNow(String reason, boolean forbidsRetry) throws InterruptedException {
    synchronized (worker) {
      retireWorker("an attempt failed");
      if (isGranted()) {
        return;
      }
      fail(reason, forbidsRetry);
    }
    var unused = dropped.await(LAST_WORDS.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** The first outcome stands. */
  public void succeed(ByteString result) {
    if (result.size() > MAX_RESULT_BYTES) {
      fail("its result has " + result.size() + " bytes; the limit is " + MAX_RESULT_BYTES, true);
    } else {
      end(outcome -> outcome.setResult(result));
    }
  }

  /** With so many attempts queued behind it. */
  void succeedBefore(int waiting, ByteString result, Appetite appetite) {
    synchronized (worker) {
      if (result.size() > MAX_RESULT_BYTES || hasEnded()) {
        succeed(result);
        return;
      }
      report.setResult(result);
      worker.reportSoon(this, waiting, appetite);
    }
  }

  /** The worker's next report tells of it. */
  void giveBack() {
    synchronized (worker) {
      report.setFailure(
          Failure.newBuilder().setReason("it was queued behind a slow task").setGivenBack(true));
    }
  }

  public void fail(String reason, boolean forbidsRetry) {
    end(
        outcome ->
            outcome.setFailure(
                Failure.newBuilder()
                    .setReason(shorten(reason, MAX_REASON_CHARS))
                    .setForbidsRetry(forbidsRetry)));
  }

  private void end(Consumer<AttemptReport.Builder> outcome) {
    synchronized (worker) {
      if (!hasEnded()) {
        outcome.accept(report);
        worker.report();
      }
    }
  }

  boolean hasEnded() {
    return report.hasResult() || report.hasFailure();
  }

  AttemptReport toReport() {
    return report.clearUnreadable().addAllUnreadable(unreadable.values()).build();
  }

  /** A complaint stands until the master has answered it with other news of that producer. */
  void receive(Input input) {
    String task = taskOf(input.getProducer());
    if (input.getState() != Input.State.READY
        || !input.getProducer().equals(unreadable.get(task))) {
      unreadable.remove(task);
    }
    inputs.add(input);
  }

  void grantUntil(long end) {
    if (!hasEnded()) {
      leaseEnd = Math.max(leaseEnd, end);
      granted.countDown();
    }
  }

  boolean isCommittingAfter(long time) {
    return isGranted() && !hasEnded() && time >= leaseEnd;
  }

  void drop() {
    dropped.countDown();
  }

  private static String taskOf(AttemptId id) {
    return id.getTask() + " " + id.getStage();
  }

  /** Keeps both ends, since a stack trace has its root cause last. */
  private static String shorten(String text, int limit) {
    return text.length() <= limit
        ? text
        : text.substring(0, limit / 2) + " ... " + text.substring(text.length() - limit / 2);
  }
}
