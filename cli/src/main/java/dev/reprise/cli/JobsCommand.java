package dev.reprise.cli;

import dev.reprise.engine.rest.RestClient;
import dev.reprise.proto.api.JobInfo;
import dev.reprise.proto.api.JobPage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "jobs", description = "Lists a session's jobs, the latest first.")
final class JobsCommand extends RestCommand {
  @Option(
      names = "--state",
      paramLabel = "STATE",
      description = "Only those that are pending, running, succeeded, failed or killed.")
  private String state = "";

  @Override
  int run(RestClient session, StandardOutput out) throws IOException {
    JobPage.Builder all = JobPage.newBuilder();
    do {
      JobPage page = session.jobs(state, all.getNext());
      all.addAllJobs(page.getJobsList()).setNext(page.getNext());
    } while (!all.getNext().isEmpty());
    out.line(json ? Terminal.json(all.build()) : describe(all.getJobsList()));
    return 0;
  }

  private static String describe(List<JobInfo> jobs) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("ID", "STATE", "TASKS", "SUBMITTED", "TIME", "NAME"));
    for (JobInfo job : jobs) {
      rows.add(
          List.of(
              job.getId(),
              job.getState().name(),
              job.getSucceededTasks() + "/" + job.getTasks(),
              JobLines.submitted(job),
              JobLines.took(job),
              job.getName()));
    }
    return String.join("\n", Terminal.table(rows));
  }
}
