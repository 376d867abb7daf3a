package dev.reprise.bench.interfaces;

import dev.reprise.bench.cluster.Child;
import dev.reprise.bench.cluster.RepriseCalls;
import dev.reprise.bench.engine.EmptyJobs;
import dev.reprise.bench.support.BenchFailure;
import dev.reprise.bench.support.Java;
import java.io.IOException;
import java.nio.file.Files;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times the Java API, REST and the commands on a standalone session with two slots. */
final class SessionTimes {
  /** A program costs about as much as so many empty tasks. */
  private static final int TASKS_PER_PROGRAM = 100;

  private final RepriseCalls reprise;
  private final Timings timings;
  private final Site master;
  private final String target;
  private final String token;
  private final Child embedder;

  SessionTimes(RepriseCalls reprise, Timings timings) throws IOException, InterruptedException {
    this.reprise = reprise;
    this.timings = timings;
    master =
        new Site(reprise.start("master", "master", "--dir=session", "--port=0", "--min-workers=2"));
    target = "--target=" + master.url();
    reprise.start("node", "worker", "--master=" + master.url(), "--slots=2", "--dir=node");
    token = outputOf("token", target);
    embedder =
        reprise
            .children()
            .converse(
                "embedder",
                Java.command(
                        "-Duser.home=.",
                        "-cp",
                        System.getProperty("java.class.path"),
                        EmptyJobs.class.getName(),
                        master.url())
                    .directory(reprise.work().toFile()));
    // Untimed: it waits for the workers, and uploads the class path.
    embedder.ask("1");
  }

  void measure(int tasks) throws Exception {
    Files.writeString(
        reprise.work().resolve("job.json"),
        """
        {"stages": [{"name": "nothing", "tasks": %d, "command": ["true"]}]}
        """
            .formatted(Math.max(1, tasks / TASKS_PER_PROGRAM)));
    timings.repeat(
        "`reprise submit`, a hundredth as many programs", () -> outputOf("submit", "job.json"));
    timings.repeat("The same in a session", () -> outputOf("submit", target, "job.json"));
    timings.repeat(
        "Java API: empty tasks in a session", () -> embedder.ask(Integer.toString(tasks)));

    String job = latestJob();
    String path = "/api/v1/jobs/" + job;
    timings.once(
        "REST: the first page of attempts asked for", () -> master.get(path + "/attempts", token));
    timings.repeat("REST: that page again", () -> master.get(path + "/attempts", token));
    timings.repeat("REST: the job's counters", () -> master.get(path + "/counters", token));
    timings.repeat("REST: all its events", () -> master.get(path + "/events", token));
    timings.repeat("`reprise status`", () -> outputOf("status", target, job));
  }

  private String latestJob() throws IOException, InterruptedException {
    Matcher id =
        Pattern.compile("\"id\": ?\"([^\"]+)\"").matcher(master.get("/api/v1/jobs?limit=1", token));
    if (!id.find()) {
      throw new BenchFailure("the session lists no job");
    }
    return id.group(1);
  }

  private String outputOf(String... arguments) throws IOException, InterruptedException {
    return reprise.children().outputOf(arguments[0], reprise.command(arguments));
  }
}
