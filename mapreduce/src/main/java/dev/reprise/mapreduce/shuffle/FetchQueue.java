package dev.reprise.mapreduce.shuffle;

import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Input;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Which map outputs a reducer still needs, which to fetch next, and when to give one up. */
final class FetchQueue {
  /** Outputs on one node, to be fetched in one request. */
  record Round(String node, List<Input> inputs) {}

  private static final int MAX_ROUND = 20;
  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** A reducer that has failed with this many other nodes, and succeeded with none, is at fault. */
  private static final int SUSPECT_NODES = 3;

  private static final class Wanted {
    final Input input;
    boolean hasFailed;
    long failingSince;
    long retryAt;

    Wanted(Input input) {
      this.input = input;
    }
  }

  private final int maps;
  private final String ownNode;
  private final long patienceNanos;
  private final Consumer<AttemptId> giveUp;
  private final LongSupplier clock;
  private final Map<Integer, Wanted> byMap = new HashMap<>();
  private final Map<String, Set<Wanted>> byNode = new LinkedHashMap<>();
  private final Set<String> busyNodes = new HashSet<>();
  private final Set<String> nodesGivenUp = new HashSet<>();
  private final BitSet done = new BitSet();
  private int finished;
  private boolean hasReachedAnother;
  private @Nullable Throwable failure;

  /** {@code giveUp} hears of each output that has failed for as long as the patience. */
  FetchQueue(
      int maps, String ownNode, Duration patience, Consumer<AttemptId> giveUp, LongSupplier clock) {
    this.maps = maps;
    this.ownNode = ownNode;
    this.patienceNanos = patience.toNanos();
    this.giveUp = giveUp;
    this.clock = clock;
  }

  /** A map that has been copied stays so, whatever becomes of its output. */
  synchronized void hear(Input news) {
    int map = news.getProducer().getTask();
    Wanted known = byMap.get(map);
    if (done.get(map) || (known != null && known.input.equals(news))) {
      return;
    }
    forget(map);
    if (news.getState() == Input.State.READY) {
      Wanted wanted = new Wanted(news);
      byMap.put(map, wanted);
      byNode.computeIfAbsent(news.getNode(), node -> new LinkedHashSet<>()).add(wanted);
      notifyAll();
    } else if (news.getState() == Input.State.SKIPPED) {
      finish(map);
    }
  }

  /** Waits for a round, whose node is then the caller's until {@link #release}. */
  synchronized Round take() throws InterruptedException {
    Round round = poll();
    for (; round == null; round = poll()) {
      TimeUnit.NANOSECONDS.timedWait(this, RETRY_NANOS / 2);
    }
    return round;
  }

  /**
   * An output that has failed is asked for alone, so that it cannot spoil the request for others.
   */
  synchronized @Nullable Round poll() {
    for (Map.Entry<String, Set<Wanted>> node : byNode.entrySet()) {
      if (busyNodes.contains(node.getKey())) {
        continue;
      }
      List<Input> inputs =
          node.getValue().stream()
              .filter(wanted -> !wanted.hasFailed)
              .limit(MAX_ROUND)
              .map(wanted -> wanted.input)
              .toList();
      if (inputs.isEmpty()) {
        long now = clock.getAsLong();
        inputs =
            node.getValue().stream()
                .filter(wanted -> now - wanted.retryAt >= 0)
                .min(Comparator.comparingLong(wanted -> wanted.retryAt - now))
                .map(wanted -> List.of(wanted.input))
                .orElse(List.of());
      }
      if (!inputs.isEmpty()) {
        busyNodes.add(node.getKey());
        return new Round(node.getKey(), inputs);
      }
    }
    return null;
  }

  synchronized void release(Round round) {
    busyNodes.remove(round.node());
    notifyAll();
  }

  interface Commit {
    void run() throws IOException;
  }

  /** Commits a copy, unless the map is finished already. Says whether it did. */
  synchronized boolean copied(Input input, Commit commit) throws IOException {
    int map = input.getProducer().getTask();
    if (done.get(map)) {
      return false;
    }
    commit.run();
    hasReachedAnother |= !input.getNode().equals(ownNode);
    forget(map);
    finish(map);
    return true;
  }

  /** Notes a failure: of the round's outputs, or of all on its node if that did not answer. */
  synchronized void failed(Round round, boolean wholeNode, IOException cause) {
    // No network is to blame for a file that is missing from this node's own disk.
    boolean isCertain = cause instanceof NoSuchFileException && round.inputs().size() == 1;
    long now = clock.getAsLong();
    for (Wanted wanted : byNode.getOrDefault(round.node(), Set.of())) {
      if (!wholeNode && !round.inputs().contains(wanted.input)) {
        continue;
      }
      wanted.failingSince = wanted.hasFailed ? wanted.failingSince : now;
      wanted.hasFailed = true;
      wanted.retryAt = now + RETRY_NANOS;
      if (isCertain || now - wanted.failingSince >= patienceNanos) {
        nodesGivenUp.add(round.node());
        if (!hasReachedAnother && nodesGivenUp.size() >= SUSPECT_NODES) {
          abort(new IOException("this reducer can fetch from none of " + nodesGivenUp, cause));
          return;
        }
        giveUp.accept(wanted.input.getProducer());
      }
    }
  }

  synchronized void abort(Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
    notifyAll();
  }

  synchronized void checkNotAborted() throws IOException {
    if (failure != null) {
      throw new IOException("the shuffle failed", failure);
    }
  }

  synchronized int finished() {
    return finished;
  }

  /** Says whether every map was finished in time. */
  synchronized boolean awaitAll(Duration patience) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    for (long left = patience.toNanos();
        finished < maps && failure == null && left > 0;
        left = deadline - System.nanoTime()) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    checkNotAborted();
    return finished == maps;
  }

  private void forget(int map) {
    Wanted wanted = byMap.remove(map);
    if (wanted != null) {
      byNode.computeIfPresent(
          wanted.input.getNode(),
          (node, rest) -> rest.remove(wanted) && rest.isEmpty() ? null : rest);
    }
  }

  private void finish(int map) {
    done.set(map);
    if (++finished == maps) {
      notifyAll();
    }
  }
}
