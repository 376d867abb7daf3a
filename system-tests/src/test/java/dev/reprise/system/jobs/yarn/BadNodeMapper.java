package dev.reprise.system.jobs.yarn;

import dev.reprise.system.jobs.ProbeJob;
import java.io.IOException;

/** Fails on one node, after it has passed its gate. */
public final class BadNodeMapper extends ProbeJob.Emit {
  public static final String NODE = "probe.bad-node";

  @Override
  protected void cleanup(Context context) throws IOException {
    String node = System.getenv("NM_HOST") + ":" + System.getenv("NM_PORT");
    if (node.equals(context.getConfiguration().get(NODE))) {
      throw new IOException(node + " is a bad node");
    }
  }
}
