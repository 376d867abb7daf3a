package dev.reprise.yarn;

import dev.reprise.engine.RefusedException;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** Hadoop would retry in silence for 15 minutes. That suits a running job, but not a new one. */
public final class Reachability {
  private Reachability() {}

  /** Does nothing if the user has said how long to wait. */
  public static void check(Configuration conf) throws IOException {
    String key = YarnConfiguration.RESOURCEMANAGER_CONNECT_MAX_WAIT_MS;
    YarnConfiguration impatient = new YarnConfiguration(conf);
    if (Sources.isSetByUser(impatient, key)) {
      return;
    }
    impatient.setLong(
        key, impatient.getBoolean(YarnConfiguration.RM_HA_ENABLED, false) ? 60_000 : 5_000);
    impatient.setLong(YarnConfiguration.RESOURCEMANAGER_CONNECT_RETRY_INTERVAL_MS, 5_000);
    impatient.setInt(CommonConfigurationKeysPublic.IPC_CLIENT_CONNECT_MAX_RETRIES_KEY, 0);
    impatient.setInt(
        CommonConfigurationKeysPublic.IPC_CLIENT_CONNECT_MAX_RETRIES_ON_SOCKET_TIMEOUTS_KEY, 0);
    impatient.setInt(CommonConfigurationKeysPublic.IPC_CLIENT_CONNECT_TIMEOUT_KEY, 5_000);
    try (YarnClient probe = YarnClient.createYarnClient()) {
      probe.init(impatient);
      probe.start();
      probe.getYarnClusterMetrics();
    } catch (SocketException | SocketTimeoutException | UnknownHostException | YarnException e) {
      throw new RefusedException(
          "cannot reach YARN's ResourceManager at "
              + impatient.get(YarnConfiguration.RM_ADDRESS)
              + "; check that it runs, and that HADOOP_CONF_DIR names the cluster's settings");
    }
  }
}
