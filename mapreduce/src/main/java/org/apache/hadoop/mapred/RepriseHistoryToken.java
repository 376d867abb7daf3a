package org.apache.hadoop.mapred;

import java.io.IOException;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.NullMarked;

/** Reaches the step of Hadoop's own submission that is hidden in its package. */
@NullMarked
public final class RepriseHistoryToken {
  private RepriseHistoryToken() {}

  /** A job that can submit jobs, as Oozie's launcher does, must be able to ask after them too. */
  public static void addIfNeeded(YARNRunner stock, Credentials credentials)
      throws IOException, InterruptedException {
    if (UserGroupInformation.isSecurityEnabled()) {
      stock.addHistoryToken(credentials);
    }
  }
}
