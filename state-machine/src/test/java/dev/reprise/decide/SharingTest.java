package dev.reprise.decide;

import static dev.reprise.decide.Scenario.maps;
import static dev.reprise.decide.Scenario.reduces;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.proto.Blacklisting;
import dev.reprise.proto.Command;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.RecordArchive;
import dev.reprise.state.Job;
import dev.reprise.state.Worker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Several jobs under one session's master. */
class SharingTest {
  private static final String SMALL = "shared-small";
  private static final String LARGE = "shared-large";
  private static final long IDLE_MILLIS = 60_000;

  private final Scenario session = Scenario.withoutJob();

  private void bounds(int minimum, int maximum, int room) {
    session.under(
        Policy.DEFAULT.withSharing(new Sharing(pool(SMALL), minimum, maximum, room), IDLE_MILLIS));
  }

  private static PoolSpec pool(String name) {
    return PoolSpec.newBuilder().setName(name).build();
  }

  private void submit(String id, String pool, int tasks, int priority) {
    session.when(Command.newBuilder().setSubmitJob(job(id, pool, tasks).setPriority(priority)));
  }

  private static JobSpec.Builder job(String id, String pool, int tasks) {
    return JobSpec.newBuilder().setId(id).addPools(pool(pool)).addStages(maps(tasks).setPool(pool));
  }

  private void attach(String pool, String... workers) {
    for (String worker : workers) {
      session.workerIn(worker, pool);
    }
  }

  private List<String> jobsOn(String... workers) {
    return Stream.of(workers).map(worker -> session.attemptOn(worker).id().getJob()).toList();
  }

  private Map<String, Integer> demand() {
    return Backlog.demand(session.state, session.policy()).stream()
        .collect(Collectors.toMap(wanted -> wanted.pool().getName(), Backlog.Demand::workers));
  }

  private List<String> retired() {
    return session.state.workers().all().stream()
        .filter(Worker::isRetired)
        .map(Worker::id)
        .toList();
  }

  @Test
  void aLaterJobGetsHalfOfTheWorkersAsTheyComeFree() {
    bounds(0, 4, 4);
    attach(SMALL, "a", "b", "c", "d");
    submit("first", SMALL, 100, 0);
    submit("second", SMALL, 100, 0);
    session.succeeds("a", "b", "c", "d");
    assertThat(jobsOn("a", "b", "c", "d"))
        .containsExactlyInAnyOrder("first", "first", "second", "second");
  }

  @Test
  void withMoreJobsThanWorkersNoneIsLeftOut() {
    bounds(0, 1, 1);
    attach(SMALL, "a");
    List.of("x", "y", "z").forEach(id -> submit(id, SMALL, 100, 0));
    List<String> turns = new ArrayList<>();
    for (int turn = 0; turn < 6; turn++) {
      turns.addAll(jobsOn("a"));
      session.succeeds("a");
    }
    assertThat(turns).containsExactly("x", "y", "z", "x", "y", "z");
  }

  @Test
  void aHigherPriorityTakesEveryWorkerThatComesFree() {
    bounds(0, 2, 2);
    attach(SMALL, "a", "b");
    submit("low", SMALL, 100, Integer.MIN_VALUE);
    submit("high", SMALL, 2, 1);
    assertThat(jobsOn("a", "b")).containsOnly("low");
    session.succeeds("a", "b");
    assertThat(jobsOn("a", "b")).containsOnly("high");
  }

  /** Its map runs on "a", and its reducer waits for that on "b". */
  private void fillWithAMapAndItsReducer(int priority) {
    bounds(0, 2, 2);
    attach(SMALL, "b", "a");
    session.when(
        Command.newBuilder()
            .setSubmitJob(
                job("early", SMALL, 1)
                    .addStages(reduces(1, 1).setPool(SMALL))
                    .setPriority(priority)));
  }

  @Test
  void aReducerThatOnlyWaitsMakesRoomForAnotherJobsWork() {
    fillWithAMapAndItsReducer(0);
    submit("late", SMALL, 1, 0);
    session.given().ticks(4_000).then().ticks(3_000).then("kill reduce 0.0");

    session.dies("b").workerIn("c", SMALL);

    assertThat(jobsOn("c")).containsExactly("late");
  }

  @Test
  void itsPoolDoesNotTakeTheRoomBackUntilTheOtherJobHasAWorker() {
    String reducers = "shared-reducers";
    bounds(0, 3, 2);
    session.when(
        Command.newBuilder()
            .setSubmitJob(
                job("early", SMALL, 1)
                    .addPools(pool(reducers))
                    .addStages(reduces(1, 1).setPool(reducers))));
    session.workerIn("a", SMALL).workerIn("b", reducers);
    submit("late", LARGE, 1, 0);
    session.given().ticks(4_000).then().ticks(3_000).then("kill reduce 0.0");

    session.dies("b");
    assertThat(demand()).containsEntry(LARGE, 1).containsEntry(reducers, 0);

    session.workerIn("c", LARGE).ticks(1_000);
    assertThat(jobsOn("c")).containsExactly("late");
    assertThat(demand()).containsEntry(reducers, 1);
  }

  @Test
  void itMakesNoRoomForALowerPriority() {
    fillWithAMapAndItsReducer(1);
    submit("late", SMALL, 1, 0);
    session.given().ticks(20_000).then();
  }

  @Test
  void aReducerThatHasItsInputIsNotPreempted() {
    fillWithAMapAndItsReducer(0);
    submit("next", SMALL, 1, 0);
    session.succeeds("a");
    submit("late", SMALL, 1, 0);
    session.given().ticks(20_000).then();
  }

  @Test
  void thePoolGrowsToItsMaximumAndShrinksToItsMinimum() {
    bounds(1, 3, 10);
    assertThat(demand()).isEqualTo(Map.of(SMALL, 1));
    submit("job", SMALL, 5, 0);
    assertThat(demand()).isEqualTo(Map.of(SMALL, 3));
    attach(SMALL, "a", "b", "c");
    session.succeeds("a", "b", "c", "a", "b").ticks(IDLE_MILLIS - 1_000);
    assertThat(retired()).isEmpty();
    session.ticks(2_000);
    assertThat(retired()).hasSize(2);
    assertThat(demand()).isEmpty();
  }

  @Test
  void aBusyPoolMakesRoomForAnotherPoolsShare() {
    bounds(0, 10, 4);
    attach(SMALL, "a", "b", "c", "d");
    submit("first", SMALL, 100, 0);
    submit("second", LARGE, 100, 0);
    session.succeeds("a", "b", "c", "d");
    assertThat(retired()).containsExactly("a", "b");
    session.dies("a").dies("b");
    assertThat(demand()).isEqualTo(Map.of(SMALL, 2, LARGE, 2));
  }

  @Test
  void theMinimumGivesWayToAJobOfAnotherPool() {
    bounds(2, 2, 2);
    attach(SMALL, "a", "b");
    submit("job", LARGE, 1, 0);
    assertThat(retired()).containsExactly("a");
    session.dies("a");
    assertThat(demand()).isEqualTo(Map.of(LARGE, 1));
  }

  @Test
  void roomThatIsReportedButNeverGrantedIsMadeAfterAWhile() {
    bounds(1, 10, 10);
    attach(SMALL, "a");
    submit("job", LARGE, 1, 0);
    session.ticks(4_000);
    assertThat(retired()).isEmpty();
    session.ticks(3_000);
    assertThat(retired()).containsExactly("a");
  }

  @Test
  void aNodeThatOneJobShunsStillServesTheOthers() {
    bounds(0, 2, 2);
    session.onNodes(4);
    attach(SMALL, "a");
    session.when(
        Command.newBuilder()
            .setSubmitJob(
                job("touchy", SMALL, 100)
                    .setPriority(1)
                    .setBlacklisting(
                        Blacklisting.newBuilder().setFailures(1).setSuspendedAtPercent(50))));
    submit("other", SMALL, 100, 0);
    session.fails("a", "bad disk");
    assertThat(jobsOn("a")).containsExactly("other");
  }

  @Test
  void aJobIsForgottenOnlyOnceItIsReleased() {
    bounds(0, 1, 1);
    attach(SMALL, "a");
    submit("job", SMALL, 1, 0);
    session
        .succeeds("a")
        .when(Command.newBuilder().setRecordArchive(RecordArchive.newBuilder().setJob("job")))
        .when(Command.newBuilder().setForgetJob("job"));
    assertThat(session.state.jobs()).extracting(Job::id).containsExactly("job");
    session
        .when(Command.newBuilder().setReleaseJob("job"))
        .when(Command.newBuilder().setForgetJob("job"));
    assertThat(session.state.jobs()).isEmpty();
  }
}
