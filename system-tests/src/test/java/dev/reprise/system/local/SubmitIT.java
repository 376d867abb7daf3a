package dev.reprise.system.local;

import static dev.reprise.system.Launched.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import dev.reprise.system.RepriseCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code reprise submit} on this machine. */
class SubmitIT {
  /** Its second stage waits for the file "open", and would fail the job by failing once. */
  private static final String HELD =
      """
      {"stages": [
        {"name": "first", "shell": "echo first >> runs"},
        {"name": "held", "after": "first", "attempts": 1, "shell":
          "echo held >> runs; echo $$ > draft; mv draft pid; until [ -e open ]; do sleep 0.05; done"}
      ]}
      """;

  private final List<Launched> started = new ArrayList<>();
  private Path folder;
  private RepriseCommand reprise;

  @BeforeEach
  void openFolder(@TempDir Path scratch) throws IOException {
    folder = scratch.toRealPath();
    reprise = new RepriseCommand(folder, Map.of("LC_ALL", "C", "REPRISE_TARGET", ""));
  }

  @AfterEach
  void endProcesses() {
    started.forEach(Launched::close);
    for (ProcessHandle worker : Launched.workersBelow(folder)) {
      worker.descendants().forEach(ProcessHandle::destroyForcibly);
      worker.destroyForcibly();
    }
  }

  private Launched submit(int status, String job) throws Exception {
    Files.writeString(folder.resolve("job.json"), job);
    return reprise.run(status, "submit", "job.json");
  }

  /** In a process group of its own, as a terminal would start it. Returns when it is held. */
  private Launched hold(Object... arguments) throws IOException {
    Files.writeString(folder.resolve("job.json"), HELD);
    Launched command =
        reprise.startUnder(List.of("setsid", "env", "--default-signal=INT"), arguments);
    started.add(command);
    command.awaitWhileAlive("the program runs", () -> Files.exists(folder.resolve("pid")));
    return command;
  }

  private void awaitNoProcess() throws IOException {
    long program = Long.parseLong(Files.readString(folder.resolve("pid")).strip());
    until("the program has ended", () -> !Launched.isRunning(program));
    assertThat(Launched.workersBelow(folder)).isEmpty();
  }

  @Test
  void theManualsJobHandsResultsFromStageToStage() throws Exception {
    String manual = Files.readString(RepriseCommand.HOME.resolve("docs/submit.md"));
    Files.writeString(folder.resolve("a.txt"), "one two\n");
    Files.writeString(folder.resolve("b.txt"), "three four five\n");

    Launched run = submit(0, manual.split("```json\n|```\n", -1)[1]);

    assertThat(run.out()).matches("5\njob-\\S+ SUCCEEDED\n");
    assertThat(Folders.names(folder)).noneMatch(name -> name.startsWith("reprise-"));
  }

  @Test
  void argumentsAndVariablesStayTextInAnyLocale() throws Exception {
    Launched run =
        submit(
            0,
            "\uFEFF"
                + """
                {"id": "text", "env": {"WORD": "größe 'x' $(touch a)"}, "stages": [
                  {"name": "plain", "command": ["printf", "[%s]", "$(touch b); *", "", "${REPRISE_TASKS}"]},
                  {"name": "wide", "afterEach": "plain", "command": ["printf", "[%s]", "zwölf'; touch c #\\n"]},
                  {"name": "variable", "after": "wide", "command": ["printenv", "WORD"]}
                ]}
                """
                    .replace("\n", "\r\n"));

    assertThat(run.out())
        .isEqualTo(
            "[$(touch b); *][][1][zwölf'; touch c #\n]größe 'x' $(touch a)\ntext SUCCEEDED\n");
    assertThat(Folders.names(folder)).doesNotContain("a", "b", "c");
  }

  @Test
  void aFailingProgramIsRetriedAndQuoted() throws Exception {
    Launched run =
        submit(
            1,
            """
            {"id": "bad", "stages": [
              {"name": "try", "attempts": 2, "shell": "echo $REPRISE_ATTEMPT >> runs; echo no luck >&2; exit 7"},
              {"name": "never", "after": "try", "shell": "echo never >> runs"}
            ]}
            """);

    assertThat(run.out()).isEqualTo("bad FAILED\n");
    assertThat(run.err()).contains("try task 0 failed 2 times", "exited with status 7", "no luck");
    assertThat(folder.resolve("runs")).content(UTF_8).isEqualTo("0\n1\n");
  }

  @Test
  void followingAJobEndsThoughItsCommandLeftBeforeArchivingIt() throws Exception {
    Files.writeString(
        folder.resolve("job.json"),
        "{\"id\": \"short\", \"stages\": [{\"name\": \"a\", \"shell\": \":\"}]}");
    RepriseCommand command = new RepriseCommand(folder);
    command.run(0, "submit", "job.json", "--state-dir", "state");

    assertThat(command.run(0, "events", "state", "--follow", "--job", "short").out())
        .contains("jobFinished");
  }

  @Test
  void aWrongFileIsRefusedWithItsPlace() throws Exception {
    assertThat(submit(1, "{\"stages\": [\n{\"name\": \"a\", \"comand\": [\"true\"]}]}").err())
        .startsWith("reprise: job.json: line 2: stages[0].comand is no field")
        .hasLineCount(1);
    assertThat(submit(1, "{\n\n\"files\": {\"a\": \".\"}}").err())
        .isEqualTo("reprise: job.json: line 3: files.a names '.', but that is no regular file\n");
  }

  @Test
  void anInterruptKillsTheJobAndLeavesNothing() throws Exception {
    Launched command = hold("submit", "job.json");

    Launched.signal("INT", command.pid());

    assertThat(command.expectExit(130).err()).doesNotContain("Exception");
    awaitNoProcess();
    assertThat(Folders.names(folder)).noneMatch(name -> name.startsWith("reprise-"));
  }

  @Test
  void withAStateFolderTheSameCommandGoesOnAfterCtrlCAndAfterAKill() throws Exception {
    Object[] arguments = {"submit", "job.json", "--state-dir", "state"};
    Launched interrupted = hold(arguments);
    Launched.signal("INT", -interrupted.pid());
    assertThat(interrupted.expectExit(130).err()).contains("The same command resumes");
    awaitNoProcess();

    Files.delete(folder.resolve("pid"));
    hold(arguments).crash();
    Files.createFile(folder.resolve("open"));

    assertThat(reprise.run(0, arguments).out()).endsWith(" SUCCEEDED\n");
    assertThat(folder.resolve("runs"))
        .as("Ctrl-C ends the attempt, but the next master adopts one that outlives a kill")
        .hasContent("first\nheld\nheld");
    awaitNoProcess();
  }
}
