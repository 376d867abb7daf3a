package dev.reprise.engine.sim;

import java.util.EnumSet;

/** What the simulator does to a run. */
enum Fault {
  MASTER_CRASH,
  MASTER_CRASH_IN_WRITE,
  MASTER_FREEZE,
  MASTER_FREEZE_IN_WRITE,
  WRITE_STALL,
  WRITE_ERROR,
  POWER_CUT,
  WORKER_KILL,
  WORKER_FREEZE,
  WORKER_START_FAILURE,
  NODE_LOSS,
  OUTPUT_LOSS,
  PREEMPTION,
  LINE_CUT,
  LINE_SILENCE,
  MESSAGE_DROP,
  MESSAGE_REPEAT,
  MESSAGE_DELAY,
  TASK_ERROR,
  TASK_HANG,
  TASK_SLOWNESS,
  ATTEMPT_KILL,
  WANTED_BACK,
  JOB_KILL,
  POOL_REFUSAL;

  /** Those after which no attempt may be run again. */
  static EnumSet<Fault> ofMastersAlone() {
    return EnumSet.range(MASTER_CRASH, WRITE_ERROR);
  }
}
