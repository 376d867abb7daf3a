package dev.reprise.mapreduce.plan;

import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.ResourceAmount;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.util.UnitsConversionUtil;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.jspecify.annotations.Nullable;

/**
 * What a map or a reduce asks of the cluster.
 *
 * @param others resources such as GPUs
 */
public record TaskContainer(
    int memoryMb, int vcores, List<ResourceInformation> others, @Nullable String nodeLabel) {
  public static TaskContainer of(JobConf conf, TaskType type) {
    boolean isMap = type == TaskType.MAP;
    int memoryMb = conf.getMemoryRequired(type);
    int vcores = conf.getInt(isMap ? MRJobConfig.MAP_CPU_VCORES : MRJobConfig.REDUCE_CPU_VCORES, 1);
    String prefix =
        isMap ? MRJobConfig.MAP_RESOURCE_TYPE_PREFIX : MRJobConfig.REDUCE_RESOURCE_TYPE_PREFIX;
    List<ResourceInformation> others = new ArrayList<>();
    for (ResourceInformation asked : ResourceUtils.getRequestedResourcesFromConfig(conf, prefix)) {
      switch (asked.getName()) {
        case MRJobConfig.RESOURCE_TYPE_NAME_MEMORY,
            MRJobConfig.RESOURCE_TYPE_ALTERNATIVE_NAME_MEMORY ->
            memoryMb =
                Math.toIntExact(
                    UnitsConversionUtil.convert(
                        asked.getUnits().isEmpty() ? "Mi" : asked.getUnits(),
                        "Mi",
                        asked.getValue()));
        case MRJobConfig.RESOURCE_TYPE_NAME_VCORE ->
            vcores =
                Math.toIntExact(
                    UnitsConversionUtil.convert(asked.getUnits(), "", asked.getValue()));
        default -> others.add(asked);
      }
    }
    return new TaskContainer(
        memoryMb,
        Math.max(1, vcores),
        others,
        conf.getTrimmed(
            isMap ? MRJobConfig.MAP_NODE_LABEL_EXP : MRJobConfig.REDUCE_NODE_LABEL_EXP));
  }

  public PoolSpec.Builder toPool(String name) {
    PoolSpec.Builder pool =
        PoolSpec.newBuilder().setName(name).setMemoryMb(memoryMb).setVcores(vcores);
    others.forEach(
        other ->
            pool.addOtherResources(
                ResourceAmount.newBuilder()
                    .setName(other.getName())
                    .setUnits(other.getUnits())
                    .setValue(other.getValue())));
    return nodeLabel == null ? pool : pool.setNodeLabel(nodeLabel);
  }
}
