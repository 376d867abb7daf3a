package dev.reprise.yarn.session;

import dev.reprise.yarn.Keytab;
import dev.reprise.yarn.Staging;
import dev.reprise.yarn.WorkerContexts;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * The tokens with which nodes fetch a session's files. With a keytab they are replaced long before
 * they expire.
 */
final class SessionTokens implements WorkerContexts.Tokens {
  private static final Duration MAX_AGE = Duration.ofMinutes(10);

  private final Staging staging;
  private Credentials tokens;
  private long dueAt = System.nanoTime();

  SessionTokens(Staging staging, Credentials given) {
    this.staging = staging;
    this.tokens = given;
  }

  @Override
  public synchronized Credentials current() throws IOException {
    if (Keytab.isUsed(staging.conf()) && System.nanoTime() - dueAt >= 0) {
      UserGroupInformation user = UserGroupInformation.getLoginUser();
      user.checkTGTAndReloginFromKeytab();
      tokens = obtain(staging, user.getShortUserName());
      long life =
          staging.conf().getLong("dfs.namenode.delegation.token.renew-interval", Long.MAX_VALUE);
      dueAt =
          System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(Math.min(MAX_AGE.toMillis(), life / 4));
    }
    return tokens;
  }

  /** For the session's folder and the default file system. Empty without Kerberos. */
  static Credentials obtain(Staging staging, String renewer) throws IOException {
    Credentials tokens = new Credentials();
    if (UserGroupInformation.isSecurityEnabled()) {
      for (Path path : List.of(staging.path(), new Path("/"))) {
        path.getFileSystem(staging.conf()).addDelegationTokens(renewer, tokens);
      }
    }
    return tokens;
  }
}
