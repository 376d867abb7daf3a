package dev.reprise.yarn;

import dev.reprise.proto.Host;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.RackResolver;

/** Names nodes and racks as YARN's scheduler does. */
public final class Nodes {
  private static final Pattern ADDRESS = Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}");

  private final boolean namesHavePorts;

  public Nodes(Configuration conf) {
    RackResolver.init(conf);
    namesHavePorts =
        conf.getBoolean(YarnConfiguration.RM_SCHEDULER_INCLUDE_PORT_IN_NODE_NAME, false);
  }

  /** The hosts that a file system names as holding data. May ask DNS and run the rack script. */
  public List<Host> hosts(List<String> locations) {
    List<String> names = locations.stream().map(Nodes::nameOfLocation).toList();
    // All at once, since the script takes a hundred at a time. The answers are cached.
    RackResolver.resolve(names);
    return names.stream().map(name -> host(name, name)).toList();
  }

  /** The node is a NodeManager's host and port. */
  String nameOf(String node) {
    return namesHavePorts ? node : NodeId.fromString(node).getHost();
  }

  Host hostOf(Container container) {
    return host(nameOf(container.getNodeId().toString()), container.getNodeId().getHost());
  }

  private static Host host(String name, String machine) {
    return Host.newBuilder()
        .setName(name)
        .setRack(RackResolver.resolve(machine).getNetworkLocation())
        .build();
  }

  private static String nameOfLocation(String location) {
    return ADDRESS.matcher(location).matches()
        ? new InetSocketAddress(location, 0).getHostName()
        : location;
  }
}
