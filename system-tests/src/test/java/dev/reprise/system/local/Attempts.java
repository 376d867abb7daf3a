package dev.reprise.system.local;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;

/** How a job's map and reduce attempts ended, as {@code replay --json} counts them. */
record Attempts(int succeeded, int failed, int killed) {
  static Attempts of(JsonNode job) {
    JsonNode counts = job.get("attempts");
    assertThat(counts.get("running").asInt()).as("running attempts").isZero();
    return new Attempts(
        counts.get("succeeded").asInt(),
        counts.get("failed").asInt(),
        counts.get("killed").asInt());
  }
}
