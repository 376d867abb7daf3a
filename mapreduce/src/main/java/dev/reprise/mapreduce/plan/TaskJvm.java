package dev.reprise.mapreduce.plan;

import dev.reprise.yarn.Commands;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.v2.util.MRApps;

/**
 * What is fixed when the JVM of a map or a reduce starts. Tasks share workers if this is equal.
 *
 * @param options a fragment of a shell command, as Hadoop's settings are
 */
public record TaskJvm(
    TaskContainer container, String options, Map<String, String> environment, String logLevel) {
  /**
   * Keeps the optimising compiler for code that runs for each record, and off what runs at start or
   * for each task. The job's own options come later, and so win.
   */
  private static final String LATE_OPTIMISING =
      "-XX:Tier4InvocationThreshold=100000 -XX:Tier4MinInvocationThreshold=20000"
          + " -XX:Tier4CompileThreshold=200000 -XX:Tier4BackEdgeThreshold=400000";

  public static TaskJvm of(JobConf conf, TaskType type) {
    boolean isMap = type == TaskType.MAP;
    TaskContainer container = TaskContainer.of(conf, type);

    String options = conf.getTaskJavaOpts(type).strip();
    String logLevel = MRApps.getChildLogLevel(conf, isMap);

    Map<String, String> environment = new HashMap<>();
    environment.put(
        "SHELL", conf.get(MRJobConfig.MAPRED_ADMIN_USER_SHELL, MRJobConfig.DEFAULT_SHELL));
    MRApps.addToEnvironment(environment, "LD_LIBRARY_PATH", ".", conf);
    MRApps.setEnvFromInputProperty(
        environment,
        MRJobConfig.MAPRED_ADMIN_USER_ENV,
        MRJobConfig.DEFAULT_MAPRED_ADMIN_USER_ENV,
        conf);
    MRApps.setEnvFromInputProperty(
        environment,
        isMap ? MRJobConfig.MAP_ENV : MRJobConfig.REDUCE_ENV,
        conf.get("mapred.child.env"),
        conf);
    environment.putIfAbsent("HADOOP_ROOT_LOGGER", logLevel + ",console");
    return new TaskJvm(
        container,
        Commands.LATE_COMPILING
            + " "
            + LATE_OPTIMISING
            + " "
            + (container.vcores() == 1 ? Commands.preferSerialCollector(options) : options),
        environment,
        logLevel);
  }
}
