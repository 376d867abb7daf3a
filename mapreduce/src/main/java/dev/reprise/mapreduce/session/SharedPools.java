package dev.reprise.mapreduce.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reprise.engine.blob.Blobs;
import dev.reprise.engine.session.SessionSetting;
import dev.reprise.mapreduce.Names;
import dev.reprise.mapreduce.plan.JobClassPath;
import dev.reprise.mapreduce.plan.Planner;
import dev.reprise.mapreduce.plan.TaskJvm;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.PoolSpec;
import dev.reprise.state.JobSpecs;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;

/**
 * Names a session job's pools so that jobs whose JVMs would be started alike share their workers.
 */
final class SharedPools {
  /** What Hadoop reads once for each JVM. */
  private static final List<String> FIXED_SETTINGS =
      List.of(
          MRJobConfig.COUNTERS_MAX_KEY,
          MRJobConfig.COUNTER_GROUPS_MAX_KEY,
          MRJobConfig.COUNTER_NAME_MAX_KEY,
          MRJobConfig.COUNTER_GROUP_NAME_MAX_KEY,
          "hadoop.security.authentication",
          "hadoop.security.group.mapping",
          "hadoop.security.auth_to_local",
          "hadoop.security.token.service.use_ip",
          "hadoop.rpc.protection",
          MRJobConfig.TASK_USERLOG_LIMIT,
          MRJobConfig.TASK_LOG_BACKUPS,
          MRJobConfig.MAPREDUCE_APPLICATION_FRAMEWORK_PATH);

  private static final int HASH_DIGITS = 16;

  private final String defaultJvm;

  SharedPools(JobConf session) throws IOException {
    defaultJvm = describe(session, TaskType.MAP, JobClassPath.frameworkOf(session));
  }

  /** A job keeps pools of its own if its files must be there when a JVM starts. */
  JobSpec.Builder rename(
      JobSpec.Builder job, JobConf conf, JobClassPath classPath, List<String> links)
      throws IOException {
    Optional<String> reason =
        classPath.freshJvmReason().isPresent()
            ? Optional.empty()
            : findNeedOfOwnWorkers(conf, links);
    if (classPath.freshJvmReason().isPresent() || reason.isPresent()) {
      reason.ifPresent(
          why ->
              job.getPoolsBuilder(0)
                  .setReason(
                      job.getId() + " cannot use the session's warm workers, because " + why));
      return job;
    }
    Map<String, PoolSpec> renamed = new LinkedHashMap<>();
    for (PoolSpec pool : job.getPoolsList()) {
      TaskType type = Planner.typeOf(pool);
      String jvm = describe(conf, type, classPath.framework());
      String name =
          jvm.equals(defaultJvm)
              ? SessionSetting.DEFAULT_POOL
              : JobSpecs.SHARED_POOL_PREFIX
                  + Blobs.hashOf(() -> new ByteArrayInputStream(jvm.getBytes(UTF_8)))
                      .substring(0, HASH_DIGITS)
                  + "-"
                  + Names.stageOf(type);
      renamed.put(pool.getName(), pool.toBuilder().setName(name).build());
    }
    job.getStagesBuilderList()
        .forEach(stage -> stage.setPool(requireNonNull(renamed.get(stage.getPool())).getName()));
    return job.clearPools().addAllPools(new LinkedHashSet<>(renamed.values()));
  }

  private static String describe(JobConf conf, TaskType type, String framework) {
    TaskJvm jvm = TaskJvm.of(conf, type);
    return List.of(
            jvm.container(),
            jvm.options(),
            new TreeMap<>(jvm.environment()),
            jvm.logLevel(),
            framework,
            FIXED_SETTINGS.stream().map(key -> conf.getTrimmed(key, "")).toList())
        .toString();
  }

  private static Optional<String> findNeedOfOwnWorkers(JobConf conf, List<String> links) {
    if (!conf.getTrimmed(MRJobConfig.MAPREDUCE_JOB_LOG4J_PROPERTIES_FILE, "").isEmpty()) {
      return Optional.of("it has logging settings of its own");
    }
    // Variables such as PATH are no matter: whoever follows them does so during the attempt.
    String atStart =
        Stream.of(TaskType.MAP, TaskType.REDUCE)
            .map(type -> TaskJvm.of(conf, type))
            .map(
                jvm ->
                    jvm.options()
                        + " "
                        + jvm.environment().getOrDefault("CLASSPATH", "")
                        + " "
                        + jvm.environment().getOrDefault("LD_PRELOAD", "")
                        + " "
                        + jvm.environment().getOrDefault("JAVA_HOME", "")
                        + " "
                        + jvm.environment().getOrDefault("JAVA_TOOL_OPTIONS", ""))
            .collect(Collectors.joining(" "));
    for (String link : links) {
      String top = link.split("/", 2)[0];
      if (Pattern.compile("(^|[\\s=:/@,\"'])" + Pattern.quote(top) + "($|[\\s=:/,\"'])")
          .matcher(atStart)
          .find()) {
        return Optional.of("its JVM is started with its file " + top);
      }
      if (link.matches(".*\\.(xml|properties)")
          && SharedPools.class.getClassLoader().getResource(link) != null) {
        return Optional.of("its file " + link + " replaces Hadoop's own");
      }
    }
    return Optional.empty();
  }
}
