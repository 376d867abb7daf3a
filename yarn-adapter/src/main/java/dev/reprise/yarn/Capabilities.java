package dev.reprise.yarn;

import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.ResourceAmount;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.util.UnitsConversionUtil;

/** A pool's needs in YARN's terms. */
final class Capabilities {
  private Capabilities() {}

  /** Throws an unchecked exception for a resource or a unit that the cluster does not know. */
  static Resource of(PoolSpec pool) {
    Resource capability = Resource.newInstance(pool.getMemoryMb(), pool.getVcores());
    for (ResourceAmount other : pool.getOtherResourcesList()) {
      ResourceInformation known = capability.getResourceInformation(other.getName());
      known.setValue(
          UnitsConversionUtil.convert(other.getUnits(), known.getUnits(), other.getValue()));
    }
    return capability;
  }

  static String describe(Resource resource) {
    return resource.getMemorySize()
        + " MB and "
        + resource.getVirtualCores()
        + " vcores"
        + Stream.of(resource.getResources())
            .skip(2)
            .map(other -> " and " + other.getValue() + other.getUnits() + " " + other.getName())
            .collect(Collectors.joining());
  }
}
