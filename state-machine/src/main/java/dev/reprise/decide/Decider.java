package dev.reprise.decide;

import dev.reprise.proto.Command;
import dev.reprise.proto.Event;
import dev.reprise.state.Job;
import dev.reprise.state.State;
import java.util.function.Consumer;

/** Answers a command, then takes every step that the new state allows. */
public final class Decider {
  private Decider() {}

  /** Decides, and leaves the state with the decision's events applied. */
  public static Decision decide(State state, Command command, Policy policy, long now) {
    return decide(state, command, policy, now, event -> {});
  }

  /** Lets an observer see the state after each single event. */
  public static Decision decide(
      State state, Command command, Policy policy, long now, Consumer<Event> afterEach) {
    Decision decision = new Decision(state, policy, now, afterEach);
    answer(decision, command).run();
    if (!decision.events().isEmpty()) {
      JobRules jobs = new JobRules(decision);
      for (Job job : state.activeJobs()) {
        jobs.advance(job);
      }
      new Shares(decision).makeRoom();
      new Placement(decision).place();
      new Placement(decision).sendAhead(command.getWorkerReport());
      new Blacklist(decision).retireWorkers();
      new WorkerRules(decision).dismissUnneeded();
    }
    return decision;
  }

  private static Runnable answer(Decision decision, Command command) {
    JobRules jobs = new JobRules(decision);
    WorkerRules workers = new WorkerRules(decision);
    return switch (command.getKindCase()) {
      case START_MASTER -> () -> jobs.startMaster(command.getStartMaster());
      case TICK -> new Timeouts(decision)::tick;
      case SUBMIT_JOB -> () -> jobs.submit(command.getSubmitJob());
      case KILL_JOB -> () -> jobs.kill(command.getKillJob());
      case RECORD_ARCHIVE -> () -> jobs.archive(command.getRecordArchive());
      case RELEASE_JOB -> () -> jobs.release(command.getReleaseJob());
      case FORGET_JOB -> () -> jobs.forget(command.getForgetJob());
      case RECORD_LAUNCH -> () -> workers.launched(command.getRecordLaunch());
      case ATTACH_WORKER -> () -> workers.attach(command.getAttachWorker());
      case WORKER_REPORT -> () -> new ReportRules(decision).read(command.getWorkerReport());
      case DETACH_WORKER -> () -> workers.detach(command.getDetachWorker());
      case RECORD_EXIT -> () -> workers.exited(command.getRecordExit());
      case RECORD_NODE_LOSS ->
          () -> new OutputRules(decision).nodeLost(command.getRecordNodeLoss().getNode());
      case REFUSE_POOL ->
          () ->
              jobs.giveUpPool(
                  command.getRefusePool().getPool(), command.getRefusePool().getReason());
      case STOP_ATTEMPT -> () -> new AttemptRules(decision).stop(command.getStopAttempt());
      case RETIRE_WORKER -> () -> workers.giveBack(command.getRetireWorker());
      case COUNT_NODES -> () -> new Blacklist(decision).count(command.getCountNodes());
      case PROPOSE_TWINS -> () -> new Twins(decision).propose(command.getProposeTwins());
      case KIND_NOT_SET -> () -> decision.refuse("the command is unknown");
    };
  }
}
