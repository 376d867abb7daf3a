package dev.reprise.yarn;

import static java.util.Objects.requireNonNull;

import dev.reprise.engine.worker.Identity;
import dev.reprise.engine.worker.MasterLocator;
import dev.reprise.engine.worker.WorkerProcess;
import dev.reprise.proto.PoolSpec;
import dev.reprise.recovery.Folder;
import dev.reprise.recovery.Rendezvous;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.security.PrivilegedExceptionAction;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationConstants;
import org.apache.hadoop.yarn.api.ApplicationConstants.Environment;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.jspecify.annotations.Nullable;

/** The entry point of a worker in a container. */
public final class YarnWorker {
  /** Names a worker that shares its container: the container's id, this mark, and a number. */
  static final String ID_VARIABLE = "REPRISE_WORKER";

  static final String SUFFIX_MARK = "-";

  /** For a master whose certificate has to be read beside the journal. */
  private static final int NO_PORT = 0;

  public static final String SESSION_SETTINGS = ".reprise/session.xml";

  private YarnWorker() {}

  public static ContainerId containerOf(String worker) {
    return ContainerId.fromString(worker.split(SUFFIX_MARK, 2)[0]);
  }

  static Text secretAlias() {
    return new Text("reprise.secret");
  }

  static List<String> command(
      String jvmOptions, PoolSpec pool, Rendezvous.Address master, Staging staging)
      throws IOException {
    return Commands.java(
        jvmOptions + " -Dreprise.log.dir=" + ApplicationConstants.LOG_DIR_EXPANSION_VAR,
        YarnWorker.class,
        pool.getName(),
        Long.toString(master.epoch()),
        master.host(),
        Integer.toString(master.certificate().isEmpty() ? master.port() : NO_PORT),
        staging.path().toString(),
        Long.toString(Patience.withoutMaster(staging.conf()).toMillis()));
  }

  /** The arguments are those of {@link #command}. */
  public static void main(String[] args) throws IOException, InterruptedException {
    List<String> arguments = Commands.arguments(args);
    Identity identity =
        new Identity(
            System.getenv()
                .getOrDefault(ID_VARIABLE, ThisContainer.variable(Environment.CONTAINER_ID)),
            ThisContainer.node(),
            arguments.get(0),
            1);
    Rendezvous.Address first =
        new Rendezvous.Address(
            Long.parseLong(arguments.get(1)), arguments.get(2), Integer.parseInt(arguments.get(3)));
    Credentials credentials = new Credentials();
    try (DataInputStream tokens =
        new DataInputStream(
            new BufferedInputStream(
                new FileInputStream(
                    System.getenv(UserGroupInformation.HADOOP_TOKEN_FILE_LOCATION))))) {
      credentials.readTokenStorageStream(tokens);
    }
    WorkerProcess.run(
        identity,
        credentials.getSecretKey(secretAlias()),
        new Locator(first, arguments.get(4)),
        Duration.ofMillis(Long.parseLong(arguments.get(5))),
        nodeFolder());
  }

  /** The application's folders come in any order, and all its workers here must choose the same. */
  private static java.nio.file.Path nodeFolder() {
    return java.nio.file.Path.of(
        Collections.min(List.of(ThisContainer.variable(Environment.LOCAL_DIRS).split(",", -1))),
        "reprise");
  }

  /** Tries the master that launched the worker, and opens the file system only after that. */
  private static final class Locator implements MasterLocator {
    private final Rendezvous.Address first;
    private final String staging;
    private boolean triedFirst;
    private @Nullable Folder journal;
    private @Nullable UserGroupInformation user;

    Locator(Rendezvous.Address first, String staging) {
      this.first = first;
      this.triedFirst = first.port() == NO_PORT;
      this.staging = staging;
    }

    @Override
    public Rendezvous.@Nullable Address find() throws IOException {
      if (!triedFirst) {
        triedFirst = true;
        return first;
      }
      if (journal == null) {
        Configuration conf = new Configuration();
        conf.addResource(
            new Path(
                new File(SESSION_SETTINGS).exists() ? SESSION_SETTINGS : YarnFramework.CONF_FILE));
        if (!UserGroupInformation.isInitialized()) {
          UserGroupInformation.setConfiguration(conf);
        }
        user = Keytab.logIn(conf, UserGroupInformation.getLoginUser().getCredentials());
        try {
          // Under a user of its own, so that no task can close it.
          journal =
              user.doAs(
                  (PrivilegedExceptionAction<Folder>)
                      new Staging(new Path(staging), conf)::journal);
        } catch (InterruptedException e) {
          throw new InterruptedIOException();
        }
      }
      // Hadoop does this by itself only for a JVM's login user.
      requireNonNull(user).checkTGTAndReloginFromKeytab();
      return Rendezvous.find(journal);
    }
  }
}
