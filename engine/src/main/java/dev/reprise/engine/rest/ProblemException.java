package dev.reprise.engine.rest;

import dev.reprise.engine.RefusedException;
import dev.reprise.proto.api.Problem;

/** A refusal with its HTTP status, as a route throws it and as a client gets it. */
public final class ProblemException extends RefusedException {
  private static final long serialVersionUID = 1;

  private final Problem problem;

  public ProblemException(int status, String reason) {
    this(Problem.newBuilder().setStatus(status).setReason(reason).build());
  }

  ProblemException(Problem problem) {
    super(problem.getReason());
    this.problem = problem;
  }

  public Problem problem() {
    return problem;
  }
}
