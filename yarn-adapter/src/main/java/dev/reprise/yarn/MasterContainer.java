package dev.reprise.yarn;

import dev.reprise.engine.master.Endpoint;
import dev.reprise.engine.master.Master;
import dev.reprise.engine.wire.Tls;
import dev.reprise.proto.StartMaster;
import dev.reprise.recovery.HadoopFolder;
import dev.reprise.recovery.History;
import dev.reprise.recovery.HistoryException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationConstants.Environment;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the master of one job and the master of a session both take from the container that they run
 * in.
 */
public final class MasterContainer {
  public static final String BIND_HOST = "reprise.master.bind-host";
  private static final Logger LOG = LoggerFactory.getLogger(MasterContainer.class);

  /** The store goes with the container, and a short job's events are all in memory. */
  private static final Duration STORE_DELAY = Duration.ofSeconds(10);

  /** A master's whole life. */
  public interface Life {
    void live(List<String> arguments) throws IOException;
  }

  private final ContainerId id =
      ContainerId.fromString(ThisContainer.variable(Environment.CONTAINER_ID));
  private final Configuration conf;
  private final Staging staging;

  public MasterContainer(Configuration conf, String staging) {
    HadoopFolder.closeFilesPromptly(conf);
    this.conf = conf;
    this.staging = new Staging(new Path(staging), conf);
  }

  /** Ends the process. On any failure, journal and workers are left to the next attempt. */
  public static void main(String[] args, Life life) {
    try {
      life.live(Commands.arguments(args));
      System.exit(0);
    } catch (Throwable e) {
      LOG.error("This master gives up", e);
      // YARN quotes the end of this stream in the application's diagnostics.
      System.err.println("The master gives up: " + e);
      Runtime.getRuntime().halt(1);
    }
  }

  public Configuration conf() {
    return conf;
  }

  public Staging staging() {
    return staging;
  }

  public ApplicationAttemptId attempt() {
    return id.getApplicationAttemptId();
  }

  public String host() {
    return ThisContainer.variable(Environment.NM_HOST);
  }

  public String bindHost() {
    return conf.getTrimmed(BIND_HOST, "0.0.0.0");
  }

  /**
   * Makes the application's user the login user, so that every thread acts for them.
   *
   * @return the container's credentials, without the one that only a master may have
   */
  public Credentials logIn() throws IOException {
    UserGroupInformation.setConfiguration(conf);
    SecurityUtil.setConfiguration(conf);
    Credentials given = UserGroupInformation.getCurrentUser().getCredentials();
    Credentials mastersOwn = new Credentials();
    Credentials forWorkers = new Credentials();
    given.getSecretKeyMap().forEach(forWorkers::addSecretKey);
    given
        .getTokenMap()
        .forEach(
            (alias, token) ->
                (token.getKind().equals(AMRMTokenIdentifier.KIND_NAME) ? mastersOwn : forWorkers)
                    .addToken(alias, token));
    UserGroupInformation user = Keytab.logIn(conf, forWorkers);
    user.addCredentials(mastersOwn);
    UserGroupInformation.setLoginUser(user);
    return forWorkers;
  }

  public Endpoint endpoint(Iterable<Integer> ports, @Nullable Tls tls) {
    // Hadoop's own tasks would then talk to their master under SASL's protection.
    boolean protectsCalls =
        conf
            .getTrimmedStringCollection(CommonConfigurationKeysPublic.HADOOP_RPC_PROTECTION)
            .stream()
            .anyMatch(level -> !level.equalsIgnoreCase("authentication"));
    return new Endpoint(host(), bindHost(), ports, protectsCalls, tls, 0);
  }

  public Master.Site site(Endpoint endpoint) throws IOException {
    StartMaster whereabouts =
        StartMaster.newBuilder()
            .setPlace(id + " on " + ThisContainer.node())
            .setContainer(id.toString())
            .setNode(ThisContainer.node())
            .setNodeWebPort(ThisContainer.nodeWebPort())
            .build();
    return new Master.Site(
        staging.journal(),
        java.nio.file.Path.of("store").toAbsolutePath(),
        STORE_DELAY,
        endpoint,
        whereabouts,
        folder -> HadoopFolder.at(new Path(folder), conf));
  }

  /** Starting afresh beside an earlier master's workers could mix two runs' output. */
  public void checkJournal(Registration registration) throws IOException {
    if (!History.isJournal(staging.journal())
        && attempt().getAttemptId() > 1
        && !registration.response().getContainersFromPreviousAttempts().isEmpty()) {
      throw new NoSuchFileException(staging.journal().locate(""));
    }
  }

  /** Ends the application, for a fault that another attempt would meet too. */
  public static void failForGood(Registration registration, String what, Exception fault)
      throws IOException {
    LOG.error("Another master would fare no better", fault);
    String reason =
        fault instanceof NoSuchFileException gone
            ? "the journal in " + gone.getFile() + " is gone"
            : fault instanceof HistoryException
                ? "the journal cannot be read: " + fault.getMessage()
                : what + ": " + fault;
    registration.unregister(FinalApplicationStatus.FAILED, reason, "");
  }
}
