package dev.reprise.mapreduce.report;

import dev.reprise.engine.client.JobLedger;
import dev.reprise.proto.Event;
import dev.reprise.proto.MasterStarted;
import java.util.List;
import org.apache.hadoop.mapreduce.v2.api.records.AMInfo;
import org.apache.hadoop.mapreduce.v2.util.MRBuilderUtils;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;

/** The masters that a job on YARN has had. */
public final class Masters {
  private Masters() {}

  public static List<AMInfo> of(JobLedger ledger) {
    return ledger.masters().stream()
        .filter(event -> !event.getMasterStarted().getContainer().isEmpty())
        .map(Masters::describe)
        .toList();
  }

  private static AMInfo describe(Event event) {
    MasterStarted master = event.getMasterStarted();
    ContainerId container = ContainerId.fromString(master.getContainer());
    NodeId node = NodeId.fromString(master.getNode());
    return MRBuilderUtils.newAMInfo(
        container.getApplicationAttemptId(),
        event.getTime(),
        container,
        node.getHost(),
        node.getPort(),
        master.getNodeWebPort());
  }
}
