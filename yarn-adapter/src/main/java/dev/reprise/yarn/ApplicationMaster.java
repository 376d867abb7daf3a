package dev.reprise.yarn;

import dev.reprise.decide.Policy;
import dev.reprise.engine.Plugins;
import dev.reprise.engine.Services;
import dev.reprise.engine.master.Master;
import dev.reprise.engine.page.LatePage;
import dev.reprise.proto.JobState;
import dev.reprise.proto.JobSummary;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.StageSpec;
import dev.reprise.recovery.HistoryException;
import dev.reprise.state.Job;
import dev.reprise.state.Summaries;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/**
 * The master of one application. It cleans up only when its job has ended; on any other exit, a
 * signal included, it leaves journal and workers to the next attempt.
 */
public final class ApplicationMaster {
  private static final Logger LOG = LoggerFactory.getLogger(ApplicationMaster.class);

  private final YarnFramework framework;
  private final MasterContainer container;
  private final Path runtimeJar;

  private ApplicationMaster(List<String> arguments) {
    framework =
        Plugins.named(arguments.get(0), YarnFramework.class, YarnFramework::name)
            .orElseThrow(
                () -> new IllegalArgumentException("no framework is named " + arguments.get(0)));
    container = new MasterContainer(framework.loadConfiguration(), arguments.get(1));
    runtimeJar = new Path(arguments.get(2));
  }

  /** The arguments are the framework's name, the staging folder and Reprise's uploaded jar. */
  public static void main(String[] args) {
    MasterContainer.main(args, arguments -> new ApplicationMaster(arguments).run());
  }

  private void run() throws IOException {
    Credentials credentials = container.logIn();
    Configuration conf = container.conf();
    Future<YarnFramework.Frontend> listening =
        Services.inBackground(
            "listen", () -> framework.listen(container.attempt(), container.bindHost(), conf));
    Registration registration =
        new Registration(
            conf,
            container.host(),
            () -> Services.await(listening).port(),
            CompletableFuture.completedFuture(""));
    YarnFramework.Application application;
    Policy policy;
    try {
      policy = Patience.policy(conf);
      container.checkJournal(registration);
      application =
          framework.plan(
              container.attempt().getApplicationId(),
              container.staging().path(),
              conf,
              credentials);
    } catch (FileNotFoundException | NoSuchFileException | HistoryException | RuntimeException e) {
      failForGood(registration, listening, e);
      return;
    }
    try {
      runJob(application, policy, registration, listening);
    } catch (HistoryException e) {
      failForGood(registration, listening, e);
    }
  }

  private void runJob(
      YarnFramework.Application application,
      Policy policy,
      Registration registration,
      Future<YarnFramework.Frontend> listening)
      throws IOException {
    Staging staging = container.staging();
    WorkerContexts contexts =
        new WorkerContexts(
            application,
            staging,
            () ->
                Map.of(RuntimeJars.REPRISE_LINK, RuntimeJars.describe(runtimeJar, staging.conf())),
            Credentials::new);
    YarnResources yarn = new YarnResources(registration, application, contexts, container.conf());
    boolean staysHere =
        application.job().getPoolsList().stream().allMatch(PoolSpec::getBesideMaster);
    JobSummary outcome;
    String page;
    try (Master master =
            Master.start(
                container.site(container.endpoint(application.ports(), null)),
                policy,
                staysHere ? new OwnContainerWorkers(yarn, contexts) : yarn);
        Services extras = new Services()) {
      String job = application.job().getId();
      master.submit(application.job());
      Services.await(listening).serve(master, registration);
      if (Services.await(listening).isPublic()) {
        extras.add(new LatePage(() -> ProxiedPage.serve(master, registration, container.conf())));
      }
      yarn.reportProgressFrom(() -> master.inspect(state -> progressOf(state.job(job))));
      outcome =
          Services.await(
              Mono.firstWithSignal(master.outcome(job), yarn.<JobSummary>failure()).toFuture());
      page = Services.await(listening).publish();
    }
    LOG.info("{} has ended as {}", outcome.getId(), outcome.getState());
    // In this order: with the journal gone, another attempt could not know how the job ended.
    registration.unregister(finalStatusOf(outcome.getState()), outcome.getReason(), page);
    try {
      if (!application.keepsStaging()) {
        staging.delete();
      }
    } finally {
      Services.await(listening).finish(outcome.getState());
    }
    ClassSharing.updateArchives();
  }

  private static void failForGood(
      Registration registration, Future<YarnFramework.Frontend> listening, Exception fault)
      throws IOException {
    MasterContainer.failForGood(registration, "the job cannot be planned", fault);
    Services.await(listening).finish(JobState.FAILED);
  }

  private static float progressOf(@Nullable Job job) {
    return job == null
        ? 0
        : (float)
            job.stages().stream()
                .filter(stage -> stage.role() == StageSpec.Role.WORK)
                .mapToDouble(Summaries::progressOf)
                .average()
                .orElse(0);
  }

  private static FinalApplicationStatus finalStatusOf(JobState state) {
    return switch (state) {
      case SUCCEEDED -> FinalApplicationStatus.SUCCEEDED;
      case KILLED -> FinalApplicationStatus.KILLED;
      case FAILED, PENDING, RUNNING, UNRECOGNIZED -> FinalApplicationStatus.FAILED;
    };
  }
}
