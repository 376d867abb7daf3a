package dev.reprise.engine.rest;

/** The parameters that all paged routes take. */
final class Paging {
  static final int MAX_LIMIT = 1_000;

  private static final int DEFAULT_LIMIT = 100;

  private Paging() {}

  static Operation operation(String id, String summary) {
    return new Operation(id, summary)
        .number("limit", "From 1 to " + MAX_LIMIT + ". Default: " + DEFAULT_LIMIT + ".")
        .text("after", "The `next` of the page before.");
  }

  static int limit(Call call) throws ProblemException {
    return (int) call.number("limit", DEFAULT_LIMIT, 1, MAX_LIMIT);
  }
}
