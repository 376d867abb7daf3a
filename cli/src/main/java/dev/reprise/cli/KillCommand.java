package dev.reprise.cli;

import dev.reprise.engine.rest.RestClient;
import dev.reprise.proto.JobState;
import dev.reprise.proto.api.JobInfo;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "kill", description = "Kills a session's job. Returns once that is durable.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class KillCommand extends RestCommand {
  @Parameters(paramLabel = "JOB", description = "The job's id.")
  private String id;

  @Option(names = "--reason", paramLabel = "TEXT", description = "For the job's history.")
  private String reason = "";

  @Override
  int run(RestClient session, StandardOutput out) throws IOException {
    JobInfo job = session.kill(id, reason);
    String outcome =
        job.getState() == JobState.FAILED
            ? " had failed already"
            : job.getState() == JobState.KILLED ? " is killed" : " is stopping";
    out.line(json ? Terminal.json(job) : Terminal.oneLine(job.getId()) + outcome);
    return 0;
  }
}
