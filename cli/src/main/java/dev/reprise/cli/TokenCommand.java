package dev.reprise.cli;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.client.SessionAccess;
import dev.reprise.engine.rest.Http;
import dev.reprise.engine.rest.Tokens;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "token", description = "Prints the bearer token for a session's REST API.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class TokenCommand implements Callable<Integer> {
  @Mixin private TargetOption target;

  @Option(names = "--url", description = "Prints the URL of its present master instead.")
  private boolean url;

  @Override
  public Integer call() throws IOException {
    SessionAccess access = target.access();
    Rendezvous.Address master = access.find();
    try (StandardOutput out = new StandardOutput()) {
      if (!url) {
        out.line(Tokens.of(access.secret()));
      } else if (master != null) {
        out.line(Terminal.oneLine(Http.urlOf(master)));
      } else {
        throw new RefusedException(access.name() + " has no master just now");
      }
    }
    return 0;
  }
}
