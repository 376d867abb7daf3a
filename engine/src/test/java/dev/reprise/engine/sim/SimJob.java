package dev.reprise.engine.sim;

import dev.reprise.events.speculation.HadoopPolicy;
import dev.reprise.events.speculation.PeerPolicy;
import dev.reprise.proto.AttemptId;
import dev.reprise.proto.Blacklisting;
import dev.reprise.proto.Command;
import dev.reprise.proto.Edge;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.KillJob;
import dev.reprise.proto.PoolSpec;
import dev.reprise.proto.StageSpec;
import dev.reprise.proto.StageSpec.Role;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A random job of several stages, what it must produce, and the client that submits it. */
final class SimJob {
  static final String SETUP = "setup";
  static final String COMMIT = "commit";
  static final String ABORT = "abort";
  private static final String FIRST = "map";

  final JobSpec spec;
  boolean submitAcknowledged;
  boolean wantsKill;
  boolean killAcknowledged;

  /** Whether its faults or limits allow it to fail. */
  boolean mayFail;

  private final int poisoned;
  private final Set<String> committing = new HashSet<>(Set.of(SETUP, COMMIT, ABORT));
  private boolean killAnswered;

  SimJob(String id, Timeline time, boolean patient) {
    int attempts = patient || !time.oneIn(6) ? 1_000 : time.between(1, 4);
    int maps = time.between(0, 7);
    int reduces = time.between(1, 3);
    poisoned = !patient && maps > 0 && time.oneIn(12) ? time.between(0, maps - 1) : -1;
    boolean tolerant = poisoned >= 0 && attempts == 1_000 && time.oneIn(2);
    mayFail = attempts < 1_000 || (poisoned >= 0 && !tolerant);
    String first = time.oneIn(2) ? "shared" : id + "-first";
    String last = time.oneIn(2) ? first : id + "-last";
    JobSpec.Builder job = JobSpec.newBuilder().setId(id);
    if (!patient) {
      job.setForgoesRecovery(time.oneIn(10))
          .setBlacklisting(
              Blacklisting.newBuilder().setFailures(time.between(0, 2)).setSuspendedAtPercent(70));
    }
    Stream.of(first, last)
        .distinct()
        .forEach(pool -> job.addPools(PoolSpec.newBuilder().setName(pool)));

    job.addStages(stage(SETUP, 1, first, attempts).setRole(Role.SETUP));
    job.addStages(
        work(FIRST, maps, first, attempts)
            .setToleratedFailures(tolerant ? 1 : 0)
            .setRunningLimit(time.oneIn(4) ? 2 : 0));
    job.addStages(
        work("reduce", reduces, last, attempts)
            .addInputs(fetched(FIRST).setUnfinishedAtStart(time.between(0, maps))));
    if (time.oneIn(2)) {
      Edge.Builder edge =
          time.oneIn(2)
              ? fetched("reduce").setKind(Edge.Kind.ONE_TO_ONE)
              : fetched("reduce").setUnfinishedAtStart(time.between(0, reduces));
      job.addStages(
          work("finish", reduces, time.oneIn(2) ? first : last, attempts).addInputs(edge));
    }
    for (StageSpec.Builder stage : job.getStagesBuilderList()) {
      if (!patient && stage.getRole() == Role.WORK && !time.oneIn(4)) {
        stage
            .getSpeculationBuilder()
            .setPolicy(time.oneIn(2) ? PeerPolicy.NAME : HadoopPolicy.NAME)
            .setCap(time.between(1, 3));
      }
    }
    StageSpec.Builder commit = stage(COMMIT, 1, last, attempts).setRole(Role.COMMIT);
    for (StageSpec stage : job.getStagesList().subList(1, job.getStagesCount())) {
      if (time.oneIn(2) || stage.equals(job.getStages(job.getStagesCount() - 1))) {
        committing.add(stage.getName());
        commit.addInputs(Edge.newBuilder().setFrom(stage.getName()));
      }
    }
    spec =
        job.addStages(commit)
            .addStages(stage(ABORT, 1, last, attempts).setRole(Role.ABORT))
            .build();
  }

  private static StageSpec.Builder work(String name, int tasks, String pool, int attempts) {
    return stage(name, tasks, pool, attempts).setTimeoutMillis(15_000).setCleansUp(true);
  }

  private static StageSpec.Builder stage(String name, int tasks, String pool, int attempts) {
    return StageSpec.newBuilder()
        .setName(name)
        .setTasks(tasks)
        .setPool(pool)
        .setMaxAttempts(attempts);
  }

  private static Edge.Builder fetched(String from) {
    return Edge.newBuilder().setFrom(from).setReadsNodeData(true);
  }

  String id() {
    return spec.getId();
  }

  boolean isPoisoned(AttemptId attempt) {
    return attempt.getStage().equals(FIRST) && attempt.getTask() == poisoned;
  }

  boolean commits(AttemptId attempt) {
    return committing.contains(attempt.getStage());
  }

  boolean timesOut(AttemptId attempt) {
    return stageNamed(attempt.getStage()).getTimeoutMillis() > 0;
  }

  /** Any input that is missing, stale or counted twice changes it. */
  static long valueOf(String task, Collection<Long> inputs) {
    return task.hashCode() + inputs.stream().mapToLong(input -> input * 1_000_003).sum();
  }

  /** What a run without faults commits, by task. */
  Map<String, Long> expectedOutput() {
    Map<String, Long> values = new HashMap<>();
    Map<String, Long> output = new TreeMap<>();
    for (StageSpec stage : spec.getStagesList()) {
      for (int task = 0; task < stage.getTasks(); task++) {
        String name = World.taskOf(id(), stage.getName(), task);
        boolean fails = stage.getName().equals(FIRST) && task == poisoned;
        values.put(name, fails ? 0 : valueOf(name, inputsOf(stage, task, values)));
        if (!fails && committing.contains(stage.getName()) && stage.getRole() != Role.ABORT) {
          output.put(name, values.get(name));
        }
      }
    }
    return output;
  }

  private List<Long> inputsOf(StageSpec stage, int task, Map<String, Long> values) {
    List<Long> inputs = new ArrayList<>();
    for (Edge edge : stage.getInputsList()) {
      IntStream.range(0, stageNamed(edge.getFrom()).getTasks())
          .filter(producer -> edge.getKind() == Edge.Kind.ALL_TO_ALL || producer == task)
          .forEach(
              producer -> inputs.add(values.get(World.taskOf(id(), edge.getFrom(), producer))));
    }
    return inputs;
  }

  private StageSpec stageNamed(String name) {
    return spec.getStagesList().stream()
        .filter(stage -> stage.getName().equals(name))
        .findFirst()
        .orElseThrow();
  }

  /** Asks again whatever has not been answered, as a client does through restarts. */
  void press(SimMaster master) {
    if (!submitAcknowledged) {
      var unused =
          master
              .ask(Command.newBuilder().setSubmitJob(spec).build())
              .thenAccept(refusal -> submitAcknowledged = refusal.isEmpty());
    } else if (wantsKill && !killAnswered) {
      var unused =
          master
              .ask(
                  Command.newBuilder()
                      .setKillJob(KillJob.newBuilder().setJob(id()).setReason("on purpose"))
                      .build())
              .thenAccept(
                  refusal -> {
                    killAnswered = true;
                    killAcknowledged |= refusal.isEmpty();
                  });
    }
  }
}
