package dev.reprise.mapreduce.master;

import dev.reprise.engine.master.Master;
import dev.reprise.mapreduce.Settings;
import dev.reprise.mapreduce.report.EndNotification;
import dev.reprise.proto.JobState;
import dev.reprise.yarn.Registration;
import dev.reprise.yarn.YarnFramework;
import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.mapreduce.v2.api.MRClientProtocol;
import org.apache.hadoop.mapreduce.v2.app.security.authorize.MRAMPolicyProvider;
import org.apache.hadoop.mapreduce.v2.util.MRWebAppUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.security.client.ClientToAMTokenSecretManager;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes a master look like Hadoop's own to unmodified clients and to the history server. */
public final class MapReduceFrontend implements YarnFramework.Frontend {
  private static final Logger LOG = LoggerFactory.getLogger(MapReduceFrontend.class);

  /** As Hadoop's master: a client that is polling can see the end without a history server. */
  private static final Duration LINGER = Duration.ofSeconds(5);

  private final JobID id;
  private final JobConf conf;
  private final ClientToAMTokenSecretManager secrets;
  private final CompletableFuture<ServedJob> served = new CompletableFuture<>();
  private final ClientService clients;
  private final Server server;

  public MapReduceFrontend(ApplicationAttemptId attempt, String bindHost, JobConf conf) {
    this.id = TypeConverter.fromYarn(attempt.getApplicationId());
    this.conf = conf;
    this.secrets = new ClientToAMTokenSecretManager(attempt, null);
    this.clients = new ClientService(served);
    this.server =
        YarnRPC.create(conf)
            .getServer(
                MRClientProtocol.class,
                clients,
                new InetSocketAddress(bindHost, 0),
                conf,
                secrets,
                conf.getInt(
                    MRJobConfig.MR_AM_JOB_CLIENT_THREAD_COUNT,
                    MRJobConfig.DEFAULT_MR_AM_JOB_CLIENT_THREAD_COUNT),
                MRJobConfig.MR_AM_JOB_CLIENT_PORT_RANGE);
    if (conf.getBoolean(CommonConfigurationKeysPublic.HADOOP_SECURITY_AUTHORIZATION, false)) {
      server.refreshServiceAcl(conf, new MRAMPolicyProvider());
    }
  }

  @Override
  public int port() {
    return server.getListenerAddress().getPort();
  }

  @Override
  public boolean isPublic() {
    return Settings.isPublic(conf);
  }

  /** A client that has connected sooner has waited in the socket's queue. */
  @Override
  public void serve(Master master, Registration registration) throws IOException {
    if (UserGroupInformation.isSecurityEnabled()) {
      secrets.setMasterKey(registration.response().getClientToAMTokenMasterKey().array());
    }
    served.complete(new ServedJob(id, conf, new FollowedJob(master, id.toString()), registration));
    server.start();
  }

  /** The job's own history is safe by now, so a failure here does not change its result. */
  @Override
  public String publish() {
    try {
      Path file = served.join().publish();
      LOG.info("The history server can read {}", file);
      return MRWebAppUtil.getApplicationWebURLOnJHSWithScheme(
          conf, TypeConverter.toYarn(id).getAppId());
    } catch (IOException | RuntimeException e) {
      LOG.error("Could not publish {} to the history server", id, e);
      return "";
    }
  }

  @Override
  public void finish(JobState outcome) {
    if (Settings.notifiesEnd(conf)) {
      EndNotification.send(id, outcome, conf, new File("").getAbsoluteFile());
    }
    if (clients.wasCalledWithin(LINGER)) {
      LockSupport.parkNanos(LINGER.toNanos());
    }
  }
}
