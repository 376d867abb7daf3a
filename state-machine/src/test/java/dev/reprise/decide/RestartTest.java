package dev.reprise.decide;

import static dev.reprise.decide.Scenario.POLICY;
import static dev.reprise.decide.Scenario.control;
import static dev.reprise.decide.Scenario.maps;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.AttemptReport;
import dev.reprise.proto.Command;
import dev.reprise.proto.JobState;
import dev.reprise.proto.StageSpec.Role;
import dev.reprise.proto.WorkerReport;
import org.junit.jupiter.api.Test;

class RestartTest {
  private static Scenario restartedWithARunningMap() {
    return new Scenario(maps(1).setTimeoutMillis(600_000))
        .workers("a")
        .outage(3_600_000)
        .restartMaster()
        .given();
  }

  @Test
  void aRunningAttemptIsAdoptedHoweverLongTheOutage() {
    restartedWithARunningMap().ticks(5_000).reattach("a").then("adopt map 0.0");
  }

  @Test
  void anAttemptThatEndedDuringTheOutageCounts() {
    Scenario run = restartedWithARunningMap();

    run.attach(run.report("a", held -> held.setResult(ByteString.EMPTY)))
        .then("adopt map 0.0", "succeed map 0.0", "finished SUCCEEDED");
  }

  @Test
  void aLaunchThatNeverArrivedIsNotARerun() {
    restartedWithARunningMap().workers("a").then("adopt map 0.0");
  }

  @Test
  void anAttemptThatItsWorkerHasForgottenIsRetriedWithoutBlameUnderANewNumber() {
    Scenario run = restartedWithARunningMap();

    run.attach(run.report("a", held -> {}).clearAttempts())
        .then("kill map 0.0", "stopped map 0.0 ABSENT", "start map 0.1000 on a");
  }

  @Test
  void aWorkerThatNeverComesBackIsGivenUp() {
    restartedWithARunningMap()
        .ticks(POLICY.workerAbsence())
        .then("fail map 0.0", "stopped map 0.0 NEVER_GRANTED");
  }

  @Test
  void aWorkerWithAnUnknownAttemptIsRetiredAndGetsNoWork() {
    AttemptId unknown =
        AttemptId.newBuilder().setJob(Scenario.JOB).setStage("map").setNumber(7).build();

    Scenario run =
        new Scenario(maps(1))
            .attach(
                WorkerReport.newBuilder()
                    .setWorker("a")
                    .addAttempts(AttemptReport.newBuilder().setAttempt(unknown)))
            .then();

    assertThat(run.state.workers().get("a").isRetired()).isTrue();
  }

  @Test
  void anAcknowledgedKillSurvivesTwoRestarts() {
    Scenario run = new Scenario(maps(1), control(Role.ABORT)).workers("a").restartMaster().kill();
    assertThat(run.last().needsSync()).isTrue();

    run.restartMaster().dies("a").workers("b").succeeds("b");

    assertThat(run.job().state()).isEqualTo(JobState.KILLED);
  }

  @Test
  void aFinishedJobStaysAsItWasAndItsSubmissionCanBeRepeated() {
    Scenario run = new Scenario(maps(1)).workers("a").succeeds("a").given();

    run.restartMaster()
        .when(Command.newBuilder().setSubmitJob(Scenario.job(maps(1))))
        .workers("b")
        .kill()
        .then();

    assertThat(run.job().state()).isEqualTo(JobState.SUCCEEDED);
  }
}
