package dev.reprise.cli;

import dev.reprise.engine.client.SessionAccess;
import dev.reprise.engine.rest.RestClient;
import dev.reprise.engine.rest.SessionKeys;
import dev.reprise.engine.rest.UrlAccess;
import dev.reprise.yarn.session.SessionTargets;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Which session a command speaks to. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class TargetOption {
  static final String VARIABLE = "REPRISE_TARGET";

  /** Enough for a standby to take over, and not too long for a person who only asked. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  @Option(
      names = "--target",
      paramLabel = "TARGET",
      description =
          "A session's application id, or its masters' URLs joined by commas. Default: the"
              + " variable "
              + VARIABLE
              + ".")
  private @Nullable String target = System.getenv(VARIABLE);

  @Option(
      names = "--session-file",
      paramLabel = "FILE",
      description =
          "A copy of the file that the master left in ~/.reprise/sessions on its own machine."
              + " Default: the variable "
              + SessionKeys.FILE_VARIABLE
              + ".")
  private @Nullable Path sessionFile;

  /** Empty if there is none. */
  String name() {
    return target == null ? "" : target.strip();
  }

  SessionAccess access() throws IOException {
    if (target == null || target.isBlank()) {
      throw new ParameterException(
          command.commandLine(), "Name a session with --target, or in the variable " + VARIABLE);
    }
    return UrlAccess.isUrl(target)
        ? new UrlAccess(target, sessionFile)
        : SessionTargets.accessTo(target.strip());
  }

  RestClient client() throws IOException {
    return new RestClient(access(), PATIENCE);
  }
}
