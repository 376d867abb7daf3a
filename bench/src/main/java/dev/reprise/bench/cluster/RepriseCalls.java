package dev.reprise.bench.cluster;

import dev.reprise.bench.support.Project;
import dev.reprise.engine.rest.SessionKeys;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Calls of the reprise command in a folder. A session's keys go there, and with it. */
public record RepriseCalls(Path work, Children children) {
  public Child start(String name, String... arguments) throws IOException {
    return children.start(name, command(arguments));
  }

  public ProcessBuilder command(String... arguments) {
    ProcessBuilder command = new ProcessBuilder(Project.current().repriseScript().toString());
    command.command().addAll(List.of(arguments));
    command.environment().put("REPRISE_OPTS", "-Duser.home=.");
    command.environment().remove(SessionKeys.FILE_VARIABLE);
    return command.directory(work.toFile());
  }
}
