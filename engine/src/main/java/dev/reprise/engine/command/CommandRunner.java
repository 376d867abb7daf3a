package dev.reprise.engine.command;

import com.google.protobuf.ByteString;
import dev.reprise.engine.JobFolder;
import dev.reprise.engine.LogTails;
import dev.reprise.engine.NoRetryException;
import dev.reprise.engine.TaskContext;
import dev.reprise.engine.TaskFailure;
import dev.reprise.engine.TaskRunner;
import dev.reprise.proto.Input;
import dev.reprise.proto.Launch;
import dev.reprise.proto.ProgramCall;
import dev.reprise.recovery.LocalFolder;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs a program for each attempt. Its exit status says whether the attempt succeeded. */
public final class CommandRunner implements TaskRunner {
  public static final String NAME = "command";
  private static final int QUOTED_BYTES = 2_048;
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(REPRISE_\\w+)}");

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public ByteString run(TaskContext context)
      throws IOException, InterruptedException, NoRetryException {
    Launch launch = context.launch();
    ProgramCall call = ProgramCall.parseFrom(launch.getStagePayload());
    String name = logName(launch.getAttempt());
    Path scratch =
        Files.createTempDirectory(context.jobFolder().prepared("attempts", folder -> {}), "");
    try {
      Path files = linkFiles(context.jobFolder(), Files.createDirectory(scratch.resolve("files")));
      Path result = scratch.resolve("result");
      Map<String, String> facts =
          Map.of(
              "REPRISE_JOB",
              launch.getAttempt().getJob(),
              "REPRISE_STAGE",
              launch.getAttempt().getStage(),
              "REPRISE_TASK",
              Integer.toString(launch.getAttempt().getTask()),
              "REPRISE_TASKS",
              Integer.toString(launch.getTasks()),
              "REPRISE_ATTEMPT",
              Integer.toString(launch.getAttempt().getNumber()),
              "REPRISE_FILES",
              files.toString(),
              "REPRISE_INPUTS",
              writeInputs(context, Files.createDirectory(scratch.resolve("inputs"))).toString(),
              "REPRISE_RESULT",
              result.toString());
      Path logs = Objects.requireNonNullElse(context.logFolder(), scratch);
      Path errors = logs.resolve("stderr_" + name);
      Map<String, String> variables = new HashMap<>(call.getEnvironmentMap());
      variables.putAll(facts);
      ProcessBuilder program =
          describe(call, facts, files)
              .redirectOutput(logs.resolve("stdout_" + name).toFile())
              .redirectError(errors.toFile());
      program.environment().putAll(variables);
      String programName = program.command().get(0);
      int status = Programs.runToEnd(Programs.inUtf8(program, variables, scratch));
      if (status != 0) {
        throw new TaskFailure(
            programName
                + " exited with status "
                + status
                + lastWords(errors, logs.resolve("stdout_" + name)));
      }
      if (!Files.exists(result)) {
        return ByteString.EMPTY;
      }
      if (Files.size(result) > TaskContext.MAX_RESULT_BYTES) {
        throw new NoRetryException(
            "its result has "
                + Files.size(result)
                + " bytes; the limit is "
                + TaskContext.MAX_RESULT_BYTES);
      }
      return ByteString.copyFrom(Files.readAllBytes(result));
    } finally {
      new LocalFolder(scratch).deleteAllOrWarn();
    }
  }

  /** Some programs complain on their standard output. */
  private static String lastWords(Path errors, Path output) {
    String words = LogTails.quote(errors, QUOTED_BYTES, "its standard error ends with");
    return words.isEmpty()
        ? LogTails.quote(output, QUOTED_BYTES, "its standard output ends with")
        : words;
  }

  private static Path linkFiles(JobFolder job, Path folder) throws IOException {
    for (String name : job.fileNames()) {
      Files.createSymbolicLink(folder.resolve(Path.of(name).getFileName()), job.file(name));
    }
    return folder;
  }

  /** One file for each producer that left a result. */
  private static Path writeInputs(TaskContext context, Path folder)
      throws IOException, InterruptedException {
    for (Input input : context.awaitAllInputs()) {
      Path stage =
          Files.createDirectories(
              folder.resolve(Path.of(input.getProducer().getStage()).getFileName()));
      if (!input.getResult().isEmpty()) {
        Files.write(
            stage.resolve(Integer.toString(input.getProducer().getTask())),
            input.getResult().toByteArray());
      }
    }
    return folder;
  }

  /** A shell expands the variables itself, and so never takes a value for code. */
  private static ProcessBuilder describe(ProgramCall call, Map<String, String> facts, Path files) {
    List<String> arguments =
        call.getArgumentsList().stream()
            .map(
                argument ->
                    call.getIsShell()
                        ? argument
                        : VARIABLE
                            .matcher(argument)
                            .replaceAll(
                                found ->
                                    Matcher.quoteReplacement(
                                        facts.getOrDefault(found.group(1), found.group()))))
            .toList();
    ProcessBuilder program =
        new ProcessBuilder(arguments)
            .directory(
                call.getDirectory().isEmpty() ? files.toFile() : new File(call.getDirectory()));
    // These are the worker's own, and would mislead a program that is a JVM or a Hadoop client
    // itself.
    program.environment().keySet().removeAll(List.of("CLASSPATH", "PWD"));

    return program;
  }
}
