package dev.reprise.mapreduce.plan;

import com.google.protobuf.ByteString;
import dev.reprise.mapreduce.Names;
import dev.reprise.mapreduce.Settings;
import dev.reprise.mapreduce.SpeculationSettings;
import dev.reprise.proto.CounterLimits;
import dev.reprise.proto.Edge;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.Preference;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.StageSpec.Role;
import dev.reprise.yarn.Nodes;
import dev.reprise.yarn.Sources;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.FileSystemCounter;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.split.JobSplit.TaskSplitMetaInfo;
import org.apache.hadoop.mapreduce.split.SplitMetaInfoReader;

/** A MapReduce job as setup, map, reduce and commit, with abort on failure. */
public final class Planner {
  /** For setup, commit and abort, which are tried again only when their worker dies. */
  private static final int CONTROL_ATTEMPTS = 4;

  private final JobID id;
  private final JobConf conf;
  private final JobClassPath classPath;

  public Planner(JobID id, JobConf conf, JobClassPath classPath) {
    this.id = id;
    this.conf = conf;
    this.classPath = classPath;
  }

  /** The kind of task whose settings a pool's workers have. */
  public static TaskType typeOf(PoolSpec pool) {
    return pool.getName().endsWith(Names.REDUCE) ? TaskType.REDUCE : TaskType.MAP;
  }

  /** For one machine, where neither hosts nor containers matter. */
  public JobSpec plan(Path staging, String historyFolder) throws IOException {
    // As under LocalJobRunner, no twins, unless they are asked for: there is no other node to try.
    return plan(
            readSplits(staging),
            historyFolder,
            key -> Sources.isSetByUser(conf, key) && conf.getBoolean(key, false))
        .build();
  }

  JobSpec planForCluster(Path staging, String historyFolder) throws IOException {
    TaskSplitMetaInfo[] splits = readSplits(staging);
    Optional<String> notUber =
        Uber.isAskedFor(conf)
            ? Uber.findObstacle(
                conf, splits, staging.getFileSystem(conf).getDefaultBlockSize(staging))
            : Optional.empty();
    boolean isUber = Uber.isAskedFor(conf) && notUber.isEmpty();

    JobSpec.Builder job = plan(splits, historyFolder, key -> !isUber && conf.getBoolean(key, true));
    if (isUber) {

      job.getPoolsBuilderList().forEach(pool -> pool.setBesideMaster(true));
      return job.build();
    }
    notUber.ifPresent(
        obstacle ->
            job.getPoolsBuilder(0)
                .setReason(
                    (id
                            + " does not run in uber mode, because "
                            + obstacle
                            + ". "
                            + job.getPools(0).getReason())
                        .strip()));
    return onNodes(job, splits).build();
  }

  /** Never in uber mode, whose purpose a warm worker serves better. */
  public JobSpec.Builder planForSession(Path staging, String historyFolder) throws IOException {
    TaskSplitMetaInfo[] splits = readSplits(staging);
    return onNodes(plan(splits, historyFolder, key -> conf.getBoolean(key, true)), splits);
  }

  private JobSpec.Builder onNodes(JobSpec.Builder job, TaskSplitMetaInfo[] splits) {
    addPreferences(job, splits);
    if (conf.getBoolean(MRJobConfig.MR_AM_JOB_NODE_BLACKLISTING_ENABLE, true)) {
      int percent =
          conf.getInt(
              MRJobConfig.MR_AM_IGNORE_BLACKLISTING_BLACKLISTED_NODE_PERECENT,
              MRJobConfig.DEFAULT_MR_AM_IGNORE_BLACKLISTING_BLACKLISTED_NODE_PERCENT);
      job.getBlacklistingBuilder()
          .setFailures(Math.max(1, conf.getInt(MRJobConfig.MAX_TASK_FAILURES_PER_TRACKER, 3)))
          .setSuspendedAtPercent(percent < 0 ? 100 : percent);
    }
    return job;
  }

  private TaskSplitMetaInfo[] readSplits(Path staging) throws IOException {
    return SplitMetaInfoReader.readSplitMetaInfo(id, staging.getFileSystem(conf), conf, staging);
  }

  private void addPreferences(JobSpec.Builder job, TaskSplitMetaInfo[] splits) {
    Map<String, Integer> indexes = new LinkedHashMap<>();
    List<Preference> preferences = new ArrayList<>();
    for (TaskSplitMetaInfo split : splits) {
      Preference.Builder preference = Preference.newBuilder();
      Stream.of(split.getLocations())
          .filter(location -> !location.isEmpty())
          .distinct()
          .forEach(
              location ->
                  preference.addHosts(indexes.computeIfAbsent(location, added -> indexes.size())));
      preferences.add(preference.build());
    }
    if (!indexes.isEmpty()) {
      job.addAllHosts(new Nodes(conf).hosts(List.copyOf(indexes.keySet())));
      job.getStagesBuilderList().stream()
          .filter(stage -> stage.getName().equals(Names.MAP))
          .forEach(maps -> maps.addAllTaskPreferences(preferences));
    }
  }

  /** {@code speculates} is asked with the name of the switch for maps, and for reduces. */
  private JobSpec.Builder plan(
      TaskSplitMetaInfo[] splits, String historyFolder, Predicate<String> speculates) {

    int reduces = conf.getNumReduceTasks();
    JobSpec.Builder job =
        JobSpec.newBuilder()
            .setId(id.toString())
            .setName(conf.getJobName())
            .setUser(conf.get(MRJobConfig.USER_NAME, ""))
            .setHistoryFolder(historyFolder)
            .setCounterLimits(counterLimits())
            .setForgoesRecovery(!Settings.recovers(conf));
    String mapPool = addPool(job, TaskType.MAP);
    boolean shared =
        reduces == 0 || TaskJvm.of(conf, TaskType.MAP).equals(TaskJvm.of(conf, TaskType.REDUCE));
    String lastPool = shared ? mapPool : addPool(job, TaskType.REDUCE);

    StageSpec.Builder map =
        work(Names.MAP, mapPool, splits.length, conf.getMaxMapTaskFailuresPercent())
            .setMaxAttempts(Math.max(1, conf.getMaxMapAttempts()))
            .setRunningLimit(Math.max(0, conf.getInt(MRJobConfig.JOB_RUNNING_MAP_LIMIT, 0)));
    for (TaskSplitMetaInfo split : splits) {
      map.addTaskPayloads(ByteString.copyFromUtf8(Long.toString(split.getStartOffset())));
    }
    StageSpec.Builder reduce =
        work(Names.REDUCE, lastPool, reduces, conf.getMaxReduceTaskFailuresPercent())
            .setMaxAttempts(Math.max(1, conf.getMaxReduceAttempts()))
            .setRunningLimit(Math.max(0, conf.getInt(MRJobConfig.JOB_RUNNING_REDUCE_LIMIT, 0)))
            .addInputs(
                from(Names.MAP)
                    .setReadsNodeData(true)
                    .setUnfinishedAtStart(splits.length - mapsBeforeReduces(splits.length)));
    if (speculates.test(MRJobConfig.MAP_SPECULATIVE)) {
      map.setSpeculation(SpeculationSettings.toSpec(conf));
      Stream.of(splits).forEach(split -> map.addTaskSizes(Math.max(0, split.getInputDataLength())));
    }
    if (speculates.test(MRJobConfig.REDUCE_SPECULATIVE)) {
      reduce.setSpeculation(SpeculationSettings.toSpec(conf));
    }
    return job.addStages(control(Names.SETUP, Role.SETUP, mapPool))
        .addStages(map)
        .addStages(reduce)
        .addStages(
            control(Names.COMMIT, Role.COMMIT, lastPool)
                .addInputs(from(Names.MAP))
                .addInputs(from(Names.REDUCE)))
        // With the maps, since the job may be failing because no reducer's worker can be had.
        .addStages(control(Names.ABORT, Role.ABORT, mapPool).setTimeoutMillis(timeout()));
  }

  /** Each task checks its own counters; these limits are for those of all tasks together. */
  private CounterLimits counterLimits() {
    return CounterLimits.newBuilder()
        .setCounters(
            Math.max(
                0, conf.getInt(MRJobConfig.COUNTERS_MAX_KEY, MRJobConfig.COUNTERS_MAX_DEFAULT)))
        .setGroups(
            Math.max(
                0,
                conf.getInt(
                    MRJobConfig.COUNTER_GROUPS_MAX_KEY, MRJobConfig.COUNTER_GROUPS_MAX_DEFAULT)))
        .addExemptGroups(TaskCounter.class.getName())
        .addExemptGroups(JobCounter.class.getName())
        .addExemptGroups(FileSystemCounter.class.getName())
        .build();
  }

  private int mapsBeforeReduces(int maps) {
    float fraction = conf.getFloat(MRJobConfig.COMPLETED_MAPS_FOR_REDUCE_SLOWSTART, 0.05f);
    return Math.max(0, Math.min(maps, (int) Math.ceil(fraction * maps)));
  }

  private String addPool(JobSpec.Builder job, TaskType type) {

    String name = id + "-" + Names.stageOf(type);
    job.addPools(
        TaskContainer.of(conf, type)
            .toPool(name)
            .setReason(
                classPath
                    .freshJvmReason()
                    .map(why -> "Each attempt of " + id + " gets a JVM of its own, because " + why)
                    .orElse("")));
    return name;
  }

  private StageSpec.Builder work(String name, String pool, int tasks, int toleratedPercent) {
    return stage(name, pool, tasks)
        .setTimeoutMillis(timeout())
        .setToleratedFailures((int) (Math.max(0L, toleratedPercent) * tasks / 100))
        .setCleansUp(true);
  }

  private long timeout() {
    return Math.max(0, conf.getLong(MRJobConfig.TASK_TIMEOUT, 600_000));
  }

  private static StageSpec.Builder control(String name, Role role, String pool) {
    return stage(name, pool, 1).setRole(role).setMaxAttempts(CONTROL_ATTEMPTS);
  }

  private static StageSpec.Builder stage(String name, String pool, int tasks) {
    return StageSpec.newBuilder()
        .setName(name)
        .setRunner(Names.MAPREDUCE)
        .setPool(pool)
        .setTasks(tasks);
  }

  private static Edge.Builder from(String stage) {
    return Edge.newBuilder().setFrom(stage);
  }
}
