package dev.reprise.cli;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.rest.RestClient;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that asks a session something, and prints the answer for people or as JSON. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
abstract class RestCommand implements Callable<Integer> {
  @Mixin private TargetOption target;

  @Option(names = "--json", description = "Prints JSON, as the REST API gives it.")
  boolean json;

  /** Returns the exit status. */
  abstract int run(RestClient session, StandardOutput out) throws IOException;

  @Override
  public final Integer call() throws IOException {
    try (StandardOutput out = new StandardOutput()) {
      return run(target.client(), out);
    } catch (RefusedException e) {
      throw new RefusedException(Terminal.printable(String.valueOf(e.getMessage())));
    }
  }
}
