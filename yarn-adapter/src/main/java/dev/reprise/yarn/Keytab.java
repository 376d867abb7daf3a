package dev.reprise.yarn;

import java.io.File;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationConstants.Environment;

/** The keytab with which a session outlives the tokens that it was started with. */
public final class Keytab {
  public static final String PRINCIPAL = "reprise.session.principal";
  public static final String LINK = ".reprise/keytab";

  private Keytab() {}

  public static boolean isUsed(Configuration conf) {
    return conf.get(PRINCIPAL) != null
        && UserGroupInformation.isSecurityEnabled()
        && new File(LINK).exists();
  }

  /**
   * The application's user, as a container's process acts for them. Hadoop would prefer a token to
   * the keytab even after its expiry.
   */
  static UserGroupInformation logIn(Configuration conf, Credentials tokens) throws IOException {
    if (isUsed(conf)) {
      return UserGroupInformation.loginUserFromKeytabAndReturnUGI(
          conf.get(PRINCIPAL), new File(LINK).getAbsolutePath());
    }
    UserGroupInformation user =
        UserGroupInformation.createRemoteUser(ThisContainer.variable(Environment.USER));
    user.addCredentials(tokens);
    return user;
  }
}
