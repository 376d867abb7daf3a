package dev.reprise.mapreduce.client;

import java.io.IOException;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.ipc.ProtocolSignature;
import org.apache.hadoop.mapreduce.Cluster.JobTrackerStatus;
import org.apache.hadoop.mapreduce.ClusterMetrics;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.QueueAclsInfo;
import org.apache.hadoop.mapreduce.QueueInfo;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskTrackerInfo;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.security.token.delegation.DelegationTokenIdentifier;
import org.apache.hadoop.mapreduce.v2.LogParams;
import org.apache.hadoop.security.authorize.AccessControlList;
import org.apache.hadoop.security.token.Token;

/** The questions of Hadoop's client protocol that Reprise answers as stock does. */
abstract class StockAnswers implements ClientProtocol {
  /** Hadoop's own client. */
  abstract ClientProtocol stock() throws IOException;

  @Override
  public LogParams getLogFileParams(JobID id, TaskAttemptID attempt)
      throws IOException, InterruptedException {
    return stock().getLogFileParams(id, attempt);
  }

  @Override
  public AccessControlList getQueueAdmins(String queue) {
    // As under stock YARN, where the ResourceManager checks this itself.
    return new AccessControlList("*");
  }

  @Override
  public JobTrackerStatus getJobTrackerStatus() {
    return JobTrackerStatus.RUNNING;
  }

  @Override
  public ClusterMetrics getClusterMetrics() throws IOException, InterruptedException {
    return stock().getClusterMetrics();
  }

  @Override
  public long getTaskTrackerExpiryInterval() throws IOException, InterruptedException {
    return stock().getTaskTrackerExpiryInterval();
  }

  @Override
  public String getFilesystemName() throws IOException, InterruptedException {
    return stock().getFilesystemName();
  }

  @Override
  public TaskTrackerInfo[] getActiveTrackers() throws IOException, InterruptedException {
    return stock().getActiveTrackers();
  }

  @Override
  public TaskTrackerInfo[] getBlacklistedTrackers() throws IOException, InterruptedException {
    return stock().getBlacklistedTrackers();
  }

  @Override
  public String getJobHistoryDir() throws IOException, InterruptedException {
    return stock().getJobHistoryDir();
  }

  @Override
  public QueueInfo[] getQueues() throws IOException, InterruptedException {
    return stock().getQueues();
  }

  @Override
  public QueueInfo getQueue(String name) throws IOException, InterruptedException {
    return stock().getQueue(name);
  }

  @Override
  public QueueAclsInfo[] getQueueAclsForCurrentUser() throws IOException, InterruptedException {
    return stock().getQueueAclsForCurrentUser();
  }

  @Override
  public QueueInfo[] getRootQueues() throws IOException, InterruptedException {
    return stock().getRootQueues();
  }

  @Override
  public QueueInfo[] getChildQueues(String name) throws IOException, InterruptedException {
    return stock().getChildQueues(name);
  }

  @Override
  public Token<DelegationTokenIdentifier> getDelegationToken(Text renewer)
      throws IOException, InterruptedException {
    return stock().getDelegationToken(renewer);
  }

  @Override
  public long renewDelegationToken(Token<DelegationTokenIdentifier> token)
      throws IOException, InterruptedException {
    return stock().renewDelegationToken(token);
  }

  @Override
  public void cancelDelegationToken(Token<DelegationTokenIdentifier> token)
      throws IOException, InterruptedException {
    stock().cancelDelegationToken(token);
  }

  @Override
  public long getProtocolVersion(String protocol, long clientVersion) {
    return versionID;
  }

  @Override
  public ProtocolSignature getProtocolSignature(
      String protocol, long clientVersion, int methodsHash) throws IOException {
    return ProtocolSignature.getProtocolSignature(this, protocol, clientVersion, methodsHash);
  }
}
