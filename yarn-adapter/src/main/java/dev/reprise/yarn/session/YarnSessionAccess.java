package dev.reprise.yarn.session;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.client.SessionAccess;
import dev.reprise.recovery.Folder;
import dev.reprise.recovery.Rendezvous;
import dev.reprise.yarn.Homes;
import dev.reprise.yarn.Reachability;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;

/**
 * Finds a session's master and secret in its folder. YARN is asked only when that has not been
 * enough.
 */
final class YarnSessionAccess implements SessionAccess {
  private final ApplicationId id;
  private final Configuration conf;
  private Rendezvous.@Nullable Address last;
  private boolean hasLooked;
  private byte @Nullable [] secret;

  YarnSessionAccess(ApplicationId id, Configuration conf) {
    this.id = id;
    this.conf = conf;
  }

  @Override
  public String name() {
    return id.toString();
  }

  @Override
  public synchronized Rendezvous.@Nullable Address find() throws IOException {
    Rendezvous.Address found = lookUp();
    // Whoever asks again has had no answer from the last address.
    if (found == null || found.equals(last)) {
      checkAlive();
    }
    last = found;
    return found;
  }

  private Rendezvous.@Nullable Address lookUp() throws IOException {
    try {
      Rendezvous.Address found = Rendezvous.find(journal());
      hasLooked = true;
      return found;
    } catch (NoSuchFileException e) {
      checkAlive();
      throw new RefusedException(
          "the session "
              + id
              + " has no journal in "
              + e.getFile()
              + "; it is ending, or was started with other settings");
    } catch (IOException e) {
      // An outage is waited through. What has never worked, as for want of a ticket, is none.
      throw hasLooked
          ? e
          : new RefusedException("the folder of the session " + id + " cannot be read: " + e);
    }
  }

  @Override
  public synchronized byte[] secret() throws IOException {
    if (secret == null) {
      secret = Rendezvous.readSecret(journal());
    }
    return secret;
  }

  private Folder journal() throws IOException {
    return SessionFolder.of(id, conf).staging().journal();
  }

  private void checkAlive() throws IOException {
    if (!hasLooked) {
      Reachability.check(conf);
    }
    try (YarnClient yarn = YarnClient.createYarnClient()) {
      yarn.init(conf);
      yarn.start();
      ApplicationReport report = ownSession(yarn, id);
      if (YarnSessions.hasEnded(report)) {
        throw new RefusedException(
            "the session "
                + id
                + " is "
                + report.getYarnApplicationState()
                + ": "
                + report.getDiagnostics().strip()
                + "; its jobs' histories are by default in "
                + Homes.histories(conf)
                + ", and `yarn logs` has their logs");
      }
    } catch (YarnException e) {
      throw new IOException(e);
    }
  }

  static ApplicationReport ownSession(YarnClient yarn, ApplicationId id)
      throws IOException, YarnException {
    try {
      ApplicationReport report = yarn.getApplicationReport(id);
      if (!report.getApplicationType().equals(YarnSessions.APPLICATION_TYPE)) {
        throw new RefusedException(
            id + " is no session, but an application of the type " + report.getApplicationType());
      }
      if (!report.getUser().equals(UserGroupInformation.getCurrentUser().getShortUserName())) {
        throw new RefusedException("the session " + id + " belongs to " + report.getUser());
      }
      return report;
    } catch (ApplicationNotFoundException e) {
      throw new RefusedException("YARN knows no " + id + "; see `reprise session list`");
    }
  }
}
