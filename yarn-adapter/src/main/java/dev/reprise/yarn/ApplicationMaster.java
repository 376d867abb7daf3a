package dev.reprise.yarn;

import dev.reprise.decide.Policy;
import dev.reprise.engine.Services;
import dev.reprise.engine.master.Endpoint;
import dev.reprise.engine.master.Master;
import dev.reprise.proto.JobState;
import dev.reprise.proto.JobSummary;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.StartMaster;
import dev.reprise.recovery.HadoopFolder;
import dev.reprise.recovery.History;
import dev.reprise.recovery.HistoryException;
import dev.reprise.state.Job;
import dev.reprise.state.Summaries;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationConstants.Environment;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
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

  public static final String BIND_HOST = "reprise.master.bind-host";

  private final ContainerId container =
      ContainerId.fromString(Commands.fromEnvironment(Environment.CONTAINER_ID));
  private final YarnFramework framework;
  private final Configuration conf;
  private final Staging staging;
  private final Path runtimeJar;

  private ApplicationMaster(List<String> arguments) {
    framework =
        ServiceLoader.load(YarnFramework.class).stream()
            .map(ServiceLoader.Provider::get)
            .filter(found -> found.name().equals(arguments.get(0)))
            .findFirst()
            .orElseThrow(
                () -> new IllegalArgumentException("no framework is named " + arguments.get(0)));
    conf = framework.loadConfiguration();
    HadoopFolder.closeFilesPromptly(conf);
    staging = new Staging(new Path(arguments.get(1)), conf);
    runtimeJar = new Path(arguments.get(2));
  }

  /** The arguments are the framework's name, the staging folder and Reprise's uploaded jar. */
  public static void main(String[] args) {
    try {
      new ApplicationMaster(Commands.arguments(args)).logInAndRun();
      System.exit(0);
    } catch (Throwable e) {
      LOG.error("This master gives up", e);
      // YARN quotes the end of this stream in the application's diagnostics.
      System.err.println("The master gives up: " + e);
      Runtime.getRuntime().halt(1);
    }
  }

  /** The login user holds the container's tokens, so every thread acts with them. */
  private void logInAndRun() throws IOException {
    UserGroupInformation.setConfiguration(conf);
    SecurityUtil.setConfiguration(conf);
    Credentials credentials = UserGroupInformation.getCurrentUser().getCredentials();
    UserGroupInformation user =
        UserGroupInformation.createRemoteUser(Commands.fromEnvironment(Environment.USER));
    user.addCredentials(credentials);
    UserGroupInformation.setLoginUser(user);

    Credentials forWorkers = new Credentials();
    credentials.getSecretKeyMap().forEach(forWorkers::addSecretKey);
    credentials
        .getTokenMap()
        .forEach(
            (alias, token) -> {
              if (!token.getKind().equals(AMRMTokenIdentifier.KIND_NAME)) {
                forWorkers.addToken(alias, token);
              }
            });
    run(forWorkers);
  }

  private void run(Credentials credentials) throws IOException {
    String host = Commands.fromEnvironment(Environment.NM_HOST);
    String bindHost = conf.getTrimmed(BIND_HOST, "0.0.0.0");
    Future<YarnFramework.Frontend> listening =
        Services.inBackground(
            "listen", () -> framework.listen(container.getApplicationAttemptId(), bindHost, conf));
    Registration registration = new Registration(conf, host, listening);
    YarnFramework.Application application;
    Policy policy;
    try {
      policy = Patience.policy(conf);
      checkJournal(registration);
      application =
          framework.plan(
              container.getApplicationAttemptId().getApplicationId(),
              staging.path(),
              conf,
              credentials);
    } catch (FileNotFoundException | NoSuchFileException | HistoryException | RuntimeException e) {
      failForGood(registration, listening, e);
      return;
    }

    Endpoint endpoint = new Endpoint(host, bindHost, application.ports(), protectsCalls(), null, 0);
    try {
      runJob(application, policy, endpoint, registration, listening);
    } catch (HistoryException e) {
      failForGood(registration, listening, e);
    }
  }

  private void runJob(
      YarnFramework.Application application,
      Policy policy,
      Endpoint endpoint,
      Registration registration,
      Future<YarnFramework.Frontend> listening)
      throws IOException {
    WorkerContexts contexts = new WorkerContexts(application, staging, runtimeJar);
    YarnResources yarn =
        new YarnResources(registration, application, new WorkerLauncher(contexts, conf));
    boolean staysHere =
        application.job().getPoolsList().stream().allMatch(PoolSpec::getBesideMaster);
    JobSummary outcome;
    String page;
    try (Master master =
        Master.start(
            site(endpoint), policy, staysHere ? new OwnContainerWorkers(yarn, contexts) : yarn)) {
      String job = application.job().getId();
      master.submit(application.job());
      Services.await(listening).serve(master, registration);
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
  }

  /** Hadoop's own tasks would then talk to their master under SASL's protection. */
  private boolean protectsCalls() {
    return conf
        .getTrimmedStringCollection(CommonConfigurationKeysPublic.HADOOP_RPC_PROTECTION)
        .stream()
        .anyMatch(level -> !level.equalsIgnoreCase("authentication"));
  }

  private Master.Site site(Endpoint endpoint) throws IOException {
    StartMaster whereabouts =
        StartMaster.newBuilder()
            .setPlace(container + " on " + Commands.thisNode())
            .setContainer(container.toString())
            .setNode(Commands.thisNode())
            .setNodeWebPort(Commands.thisNodeWebPort())
            .build();
    return new Master.Site(
        staging.journal(),
        java.nio.file.Path.of("store").toAbsolutePath(),
        endpoint,
        whereabouts,
        folder -> HadoopFolder.at(new Path(folder), conf));
  }

  /** Starting afresh beside an earlier master's workers could mix two runs' output. */
  private void checkJournal(Registration registration) throws IOException {
    if (!History.isJournal(staging.journal())
        && container.getApplicationAttemptId().getAttemptId() > 1
        && !registration.response().getContainersFromPreviousAttempts().isEmpty()) {
      throw new NoSuchFileException(staging.journal().locate(""));
    }
  }

  /** Another attempt would meet the same fault. */
  private static void failForGood(
      Registration registration, Future<YarnFramework.Frontend> listening, Exception fault)
      throws IOException {
    LOG.error("The job cannot be run", fault);
    String reason =
        fault instanceof NoSuchFileException gone
            ? "the journal in " + gone.getFile() + " is gone"
            : fault instanceof HistoryException
                ? "the journal cannot be read: " + fault.getMessage()
                : "the job cannot be planned: " + fault;
    registration.unregister(FinalApplicationStatus.FAILED, reason, "");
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
