package dev.reprise.yarn.session;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.client.SessionAccess;
import dev.reprise.engine.rest.UrlAccess;
import dev.reprise.yarn.Homes;
import java.io.IOException;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationId;

/** The two ways to name a session: by its application's id, and by its masters' URLs. */
public final class SessionTargets {
  private static final Pattern APPLICATION = Pattern.compile("(?i)application_\\d{1,18}_\\d{1,9}");
  private static final Pattern URLS = Pattern.compile("(?i)https?://.*");

  private SessionTargets() {}

  public static boolean isOnYarn(String target) {
    return APPLICATION.matcher(target).matches();
  }

  public static boolean isSession(String target) {
    return isOnYarn(target) || URLS.matcher(target).matches();
  }

  public static ApplicationId applicationOf(String target) throws RefusedException {
    if (!isOnYarn(target)) {
      throw new RefusedException(
          "'" + target + "' is no application id, such as application_1700000000000_0001");
    }
    return ApplicationId.fromString(target.toLowerCase(Locale.ROOT));
  }

  public static SessionAccess accessTo(String target) throws IOException {
    return accessTo(target, Homes::clusterSettings);
  }

  /** The cluster's settings are asked for only if the session is on YARN. */
  public static SessionAccess accessTo(String target, Supplier<Configuration> cluster)
      throws IOException {
    if (!isSession(target)) {
      throw new RefusedException(
          "'" + target + "' is neither a session's application id nor a master's URL");
    }
    return isOnYarn(target)
        ? new YarnSessionAccess(applicationOf(target), cluster.get())
        : new UrlAccess(target);
  }
}
