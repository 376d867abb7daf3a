package dev.reprise.recovery;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.reprise.events.EventCursor;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.CounterName;
import dev.reprise.proto.CounterValues;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobState;
import dev.reprise.proto.StoredAttempt;
import dev.reprise.proto.StoredJob;
import dev.reprise.proto.api.AttemptInfo;
import dev.reprise.proto.api.AttemptPage;
import dev.reprise.proto.api.CounterInfo;
import dev.reprise.proto.api.ExceptionInfo;
import dev.reprise.proto.api.ExceptionPage;
import dev.reprise.proto.api.JobCounters;
import dev.reprise.proto.api.StageCounters;
import dev.reprise.state.Events;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** One job in the store, and the questions that it answers. For one thread. */
public final class JobRows {
  /** A page ends early once it has this much. */
  public static final int PAGE_BYTES = 1 << 20;

  private final JobStore store;
  private final JobKeys keys;
  private StoredJob head;

  JobRows(JobStore store, JobKeys keys, StoredJob head) {
    this.store = store;
    this.keys = keys;
    this.head = head;
  }

  /** The rows reflect the job's events up to here. */
  public long position() {
    return head.getPosition();
  }

  /** Whether they reflect all that the job will ever do. */
  public boolean isFinished() {
    return head.getFinished();
  }

  /**
   * Takes in those of the events that are the job's own and new.
   *
   * @param last the events include all of the job's from {@link #position} up to this one
   */
  public void fill(EventCursor events, long last) throws IOException {
    JobFiller filler = new JobFiller(store, keys, head);
    for (Event event = events.next(); event != null; event = events.next()) {
      if (Events.jobOf(event).equals(keys.job())) {
        if (event.hasJobSubmitted()
            && (event.getPosition() != head.getSubmitPosition()
                || event.getTime() != head.getSubmitTime())) {
          throw new IOException("the history of " + keys.job() + " is another job's of that id");
        }
        filler.accept(event);
      }
    }
    head = filler.finish(last);
  }

  public boolean hasStage(String stage) {
    return indexOf(stage) >= 0;
  }

  /** With its counters; null if there is none. */
  public @Nullable AttemptInfo attempt(AttemptId id) throws IOException {
    StoredAttempt attempt = stored(id);
    if (attempt == null) {
      return null;
    }
    Map<Integer, Long> counters = new HashMap<>();
    add(attempt.getCounters(), counters);
    return attempt.getInfo().toBuilder().addAllCounters(named(counters)).build();
  }

  /**
   * A page of attempts.
   *
   * @param stage empty for all
   * @param state null for any
   */
  public AttemptPage attempts(
      String stage, @Nullable JobState state, @Nullable AttemptId after, int limit)
      throws IOException {
    Page<AttemptInfo> page = new Page<>(limit);
    store.scan(
        stage.isEmpty() ? keys.attempts() : keys.attempts(indexOf(stage)),
        after == null ? ByteString.EMPTY : keys.attempt(indexOf(after.getStage()), after),
        StoredAttempt.parser(),
        row -> (state != null && row.getInfo().getState() != state) || page.add(row.getInfo()));
    return AttemptPage.newBuilder()
        .addAllAttempts(page.rows)
        .setNext(page.hasMore ? page.last().getName() : "")
        .build();
  }

  public ExceptionPage exceptions(long after, int limit) throws IOException {
    Page<ExceptionInfo> page = new Page<>(limit);
    store.scan(keys.exceptions(), keys.exception(after), ExceptionInfo.parser(), page::add);
    return ExceptionPage.newBuilder()
        .addAllExceptions(page.rows)
        .setNext(page.hasMore ? Long.toString(page.last().getPosition()) : "")
        .build();
  }

  /** The attempts that are running count for the tasks that have not succeeded. */
  public JobCounters counters(List<AttemptId> running) throws IOException {
    Map<ByteString, StoredAttempt> furthest = new HashMap<>();
    for (AttemptId id : running) {
      ByteString task = keys.success(indexOf(id.getStage()), id.getTask());
      StoredAttempt attempt = stored(id);
      if (attempt != null && !id.getCleanup() && store.get(task, AttemptId.parser()) == null) {
        furthest.merge(
            task,
            attempt,
            BinaryOperator.maxBy(Comparator.comparingDouble(row -> row.getInfo().getProgress())));
      }
    }
    List<Map<Integer, Long>> sums = new ArrayList<>();
    head.getStagesList().forEach(stage -> sums.add(new HashMap<>(stage.getSumsMap())));
    for (StoredAttempt attempt : furthest.values()) {
      add(attempt.getCounters(), sums.get(indexOf(attempt.getInfo().getId().getStage())));
    }
    JobCounters.Builder counters = JobCounters.newBuilder();
    Map<Integer, Long> totals = new HashMap<>();
    for (int stage = 0; stage < sums.size(); stage++) {
      sums.get(stage).forEach((id, value) -> totals.merge(id, value, Long::sum));
      counters.addStages(
          StageCounters.newBuilder()
              .setStage(head.getStages(stage).getName())
              .addAllCounters(named(sums.get(stage))));
    }
    return counters.addAllTotals(named(totals)).build();
  }

  private static void add(CounterValues values, Map<Integer, Long> sums) {
    for (int index = 0; index < values.getIdsCount(); index++) {
      sums.merge(values.getIds(index), values.getValues(index), Long::sum);
    }
  }

  private List<CounterInfo> named(Map<Integer, Long> values) {
    return values.entrySet().stream()
        .map(
            counter -> {
              CounterName name = head.getCounterNames(counter.getKey());
              return CounterInfo.newBuilder()
                  .setGroup(name.getGroup())
                  .setName(name.getName())
                  .setValue(counter.getValue())
                  .build();
            })
        .sorted(Comparator.comparing(CounterInfo::getGroup).thenComparing(CounterInfo::getName))
        .toList();
  }

  private @Nullable StoredAttempt stored(AttemptId id) throws IOException {
    return store.get(keys.attempt(indexOf(id.getStage()), id), StoredAttempt.parser());
  }

  /** No row has the index of a stage that does not exist. */
  private int indexOf(String stage) {
    for (int index = 0; index < head.getStagesCount(); index++) {
      if (head.getStages(index).getName().equals(stage)) {
        return index;
      }
    }
    return -1;
  }

  private static final class Page<T extends MessageLite> {
    private final int limit;
    private final List<T> rows = new ArrayList<>();
    private long bytes;
    private boolean hasMore;

    Page(int limit) {
      this.limit = limit;
    }

    boolean add(T row) {
      hasMore = rows.size() == limit || bytes >= PAGE_BYTES;
      if (!hasMore) {
        rows.add(row);
        bytes += row.getSerializedSize();
      }
      return !hasMore;
    }

    T last() {
      return rows.get(rows.size() - 1);
    }
  }
}
