package dev.reprise.mapreduce.task;

import dev.reprise.engine.TaskContext;
import dev.reprise.mapreduce.JobConfs;
import dev.reprise.mapreduce.plan.JobClassPath;
import dev.reprise.mapreduce.plan.TaskContainers;
import dev.reprise.mapreduce.session.SessionFiles;
import dev.reprise.proto.Launch;
import dev.reprise.recovery.HadoopFolder;
import java.io.File;
import java.io.IOException;
import java.net.URLConnection;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/**
 * The job that a session's shared worker is furnished for. It changes with the attempts that come.
 */
final class Tenancy {
  private final JobConf session;
  private final Isolation isolation;
  private final Path home = Path.of("").toAbsolutePath();
  private final WorkingDirectory unfurnished;
  private final byte[] shuffleSecret;
  private final Map<String, UserGroupInformation> plainUsers = new HashMap<>();
  private @Nullable JobEnvironment job;
  private long jobPosition;

  Tenancy(File settings) throws IOException {
    session = JobConfs.load(settings);
    HadoopFolder.closeFilesPromptly(session);
    JobEnvironment.configureSecurity(session);
    shuffleSecret =
        TokenCache.getShuffleSecretKey(UserGroupInformation.getLoginUser().getCredentials());
    // The next job's jar has the same URL.
    URLConnection.setDefaultUseCaches("jar", false);
    unfurnished = new WorkingDirectory(home);
    isolation = new Isolation();
  }

  Isolation isolation() {
    return isolation;
  }

  /** Call it on the attempt's thread, before {@link Isolation#enter}. */
  JobEnvironment environmentFor(TaskContext context) throws IOException {
    Launch launch = context.launch();
    JobEnvironment last = job;
    if (last != null && launch.getJobPosition() == jobPosition) {
      return last;
    }
    job = null;
    if (last != null) {
      last.closeFileSystems();
    }
    unfurnished.restore();
    String id = launch.getAttempt().getJob();
    SessionFiles files = new SessionFiles(id, launch.getJobPayload(), context.jobFolder(), session);
    JobConf conf =
        files.asOwner(
            () -> {
              JobConf loaded = files.settings();
              files.linkInto(home, loaded);
              return loaded;
            });
    Credentials credentials = files.credentials();
    // Jobs without credentials of their own share a user, and with it their connections.
    UserGroupInformation user =
        credentials.numberOfTokens() + credentials.numberOfSecretKeys() > 0
            ? UserGroupInformation.createRemoteUser(conf.getUser())
            : plainUsers.computeIfAbsent(conf.getUser(), UserGroupInformation::createRemoteUser);
    TokenCache.setShuffleSecretKey(shuffleSecret, credentials);
    TokenCache.setJobToken(TaskContainers.jobToken(JobID.forName(id), credentials), credentials);
    JobEnvironment next = new JobEnvironment(conf, credentials, user);
    isolation.expect(JobClassPath.jobEntriesOf(conf));
    job = next;
    jobPosition = launch.getJobPosition();
    return next;
  }
}
