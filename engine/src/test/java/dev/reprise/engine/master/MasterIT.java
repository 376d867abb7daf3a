package dev.reprise.engine.master;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.reprise.decide.Policy;
import dev.reprise.engine.ResourceProvider;
import dev.reprise.engine.Services;
import dev.reprise.engine.client.JobReplica;
import dev.reprise.engine.client.MasterCall;
import dev.reprise.engine.local.StateFolder;
import dev.reprise.proto.AttemptCounts;
import dev.reprise.proto.Event;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.JobState;
import dev.reprise.proto.JobSummary;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.StartMaster;
import dev.reprise.recovery.History;
import dev.reprise.recovery.LocalFolder;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Mono;

/** Real masters, sockets, stores and worker processes, with a kind of job that is not MapReduce. */
@Timeout(600)
class MasterIT {
  @TempDir static Path stores;
  @TempDir Path folder;
  private final Services services = new Services();
  private StateFolder state;

  @BeforeEach
  void claim() throws IOException {
    state = new StateFolder(folder);
    services.add(state.claim());
  }

  @AfterEach
  void stop() {
    services.close();
  }

  /** Closing this master leaves its workers running, as a crash does. */
  private Master startMaster() throws IOException {
    ResourceProvider outliving = new OutlivingWorkers(state, 2, services);
    Master.Site site =
        new Master.Site(
            state.journal(),
            stores.resolve(folder.getFileName()),
            Endpoint.loopback(),
            StartMaster.getDefaultInstance(),
            name -> new LocalFolder(Path.of(name)));
    return services.add(Master.start(site, Policy.DEFAULT, outliving));
  }

  private JobSpec.Builder job(String id, int tasks) {
    return JobSpec.newBuilder()
        .setId(id)
        .setHistoryFolder(folder.resolve("histories").toString())
        .addPools(PoolSpec.newBuilder().setName("pool"))
        .addStages(
            StageSpec.newBuilder()
                .setName("work")
                .setRunner(CountingRunner.NAME)
                .setPool("pool")
                .setTasks(tasks)
                .setMaxAttempts(1));
  }

  private JobReplica followOverALine(String job) throws IOException {
    JobReplica replica = new JobReplica(job, line -> {});
    try (MasterCall call =
        new MasterCall(Rendezvous.find(state.journal()), Rendezvous.readSecret(state.journal()))) {
      call.follow(replica, true);
    }
    return replica;
  }

  @Test
  void aHundredThousandTasksEndThroughARestartInASmallHeapWithNoLineDropped() throws IOException {
    assertThat(Runtime.getRuntime().maxMemory()).isLessThanOrEqualTo(1L << 30);
    Master first = startMaster();
    first.submit(job("large", 100_000).build());
    first.events("large", 0).filter(Event::hasTaskSucceeded).skip(60_000).blockFirst();
    first.close();

    JobSummary outcome = startMaster().outcome("large").block();

    assertThat(outcome.getAttempts())
        .isEqualTo(AttemptCounts.newBuilder().setSucceeded(100_000).build());
    Map<Event.KindCase, Integer> kinds = new EnumMap<>(Event.KindCase.class);
    try (History history =
        History.ofFile(new LocalFolder(folder.resolve("histories")), "large.events")) {
      for (Event event = history.next(); event != null; event = history.next()) {
        kinds.merge(event.getKindCase(), 1, Integer::sum);
      }
    }
    assertThat(kinds)
        .containsEntry(Event.KindCase.ATTEMPT_STARTED, 100_000)
        .containsEntry(Event.KindCase.MASTER_STARTED, 2)
        .containsEntry(Event.KindCase.JOB_FINISHED, 1)
        .doesNotContainKey(Event.KindCase.WORKER_DETACHED);
  }

  @Test
  void theNextMasterAnswersForEarlierJobs() throws IOException {
    Master first = startMaster();
    first.submit(job("good", 3).build());
    first.submit(job("bad", 1).setPayload(ByteString.copyFromUtf8("no such record")).build());
    Mono.when(first.outcome("good"), first.outcome("bad")).block();
    first.close();
    startMaster();

    JobReplica good = followOverALine("good");
    JobReplica bad = followOverALine("bad");

    assertThat(good.read(JobReplica.View::state)).isEqualTo(JobState.SUCCEEDED);
    assertThat(
            good.<Integer>read(
                view ->
                    view.ledger()
                        .tasks("work")
                        .get(2)
                        .best()
                        .orElseThrow()
                        .counters()
                        .getValuesCount()))
        .isEqualTo(CountingRunner.COUNTERS);
    assertThat(bad.read(JobReplica.View::state)).isEqualTo(JobState.FAILED);
    assertThat(bad.read(JobReplica.View::reason)).isEqualTo("work task 0 failed: no such record");
  }

  @Test
  void aClientWithAnotherSecretIsNotServed() throws IOException {
    startMaster();

    assertThatThrownBy(() -> new MasterCall(Rendezvous.find(state.journal()), new byte[32]))
        .isInstanceOf(ProtocolException.class);
  }
}
