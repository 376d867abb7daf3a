package dev.reprise.cli;

import dev.reprise.yarn.RuntimeJars;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "example",
    description = "Runs one of Hadoop's own examples, such as wordcount, grep, pi or terasort.",
    customSynopsis = "reprise example [-DKEY=VALUE]... NAME [ARGS...]")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class ExampleCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private Program program;

  @Parameters(paramLabel = "NAME ARGS", description = "The example and its arguments.")
  private List<String> arguments = List.of();

  @Override
  public Integer call() throws IOException, ReflectiveOperationException {
    if (arguments.isEmpty()) {
      throw new ParameterException(spec.commandLine(), Examples.choices());
    }
    Path jar =
        RuntimeJars.reprise()
            .toPath()
            .resolveSibling("../examples/hadoop-mapreduce-examples.jar")
            .normalize();
    if (arguments.get(0).equals("wordcount")) {
      // The first job that people try, on whatever folder is at hand. Hadoop fails at a subfolder.
      program.setUnlessGiven(FileInputFormat.INPUT_DIR_RECURSIVE, "true");
    }
    program.run(
        jar, Examples.classOf(arguments.get(0), spec), arguments.subList(1, arguments.size()));
    return 0;
  }
}
