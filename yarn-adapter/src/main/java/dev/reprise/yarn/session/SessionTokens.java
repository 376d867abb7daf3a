package dev.reprise.yarn.session;

import dev.reprise.yarn.Keytab;
import dev.reprise.yarn.Staging;
import dev.reprise.yarn.WorkerContexts;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.security.token.delegation.AbstractDelegationTokenIdentifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The tokens with which nodes fetch a session's files. With a keytab they are replaced long before
 * they expire.
 */
final class SessionTokens implements WorkerContexts.Tokens {
  private static final Logger LOG = LoggerFactory.getLogger(SessionTokens.class);
  private static final Duration MAX_AGE = Duration.ofMinutes(10);
  private static final Duration TIME_TO_END = Duration.ofMinutes(5);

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
      dueAt = System.nanoTime() + timeOfUse(tokens).toNanos();
    }
    return tokens;
  }

  /** Only their issuers know when they lapse without a renewal, and say so when they renew them. */
  private Duration timeOfUse(Credentials fresh) {
    long millis = MAX_AGE.toMillis();
    for (Token<?> token : fresh.getAllTokens()) {
      try {
        long left = token.renew(staging.conf()) - System.currentTimeMillis();
        millis = Math.min(millis, left / 4);
      } catch (IOException | RuntimeException e) {
        LOG.debug("A token of the kind {} does not tell its expiry", token.getKind(), e);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
    return Duration.ofMillis(millis);
  }

  /** When the session must end, while it can still abort its jobs and remove its folder. */
  synchronized Optional<Instant> deadline() throws IOException {
    return Keytab.isUsed(staging.conf()) ? Optional.empty() : lastUse(tokens);
  }

  /** Shortly before the first of them expires for good. YARN renews them until then. */
  static Optional<Instant> lastUse(Credentials tokens) throws IOException {
    List<Instant> ends = new ArrayList<>();
    for (Token<?> token : tokens.getAllTokens()) {
      if (token.decodeIdentifier() instanceof AbstractDelegationTokenIdentifier issued
          && issued.getMaxDate() > 0) {
        long life = issued.getMaxDate() - issued.getIssueDate();
        ends.add(
            Instant.ofEpochMilli(issued.getMaxDate() - Math.min(TIME_TO_END.toMillis(), life / 4))
                .truncatedTo(ChronoUnit.SECONDS));
      }
    }
    return ends.stream().min(Comparator.naturalOrder());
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
