package dev.reprise.cli;

import dev.reprise.engine.master.Endpoint;
import java.net.InetAddress;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Where a standalone master or node listens, and what others call it. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class ListenOptions {
  static final int MAX_PORT = 0xffff;

  @Spec(Spec.Target.MIXEE)
  private CommandSpec spec;

  @Option(
      names = "--host",
      paramLabel = "NAME",
      description = "The name under which others reach it. Default: from --bind, or loopback.")
  private @Nullable String host;

  @Option(
      names = "--bind",
      paramLabel = "ADDRESS",
      description = "The address that it listens on. Default: that of --host.")
  private @Nullable String bindHost;

  String bindHost() {
    return bindHost != null ? bindHost : host != null ? host : Endpoint.loopback().host();
  }

  /** Refuses an address to listen on that is none. */
  String host() throws UnknownHostException {
    InetAddress listening;
    try {
      listening = InetAddress.getByName(bindHost());
    } catch (UnknownHostException e) {
      throw new ParameterException(
          spec.commandLine(), "'" + bindHost() + "' is no known host or address");
    }
    if (host != null) {
      return host;
    }
    return listening.isAnyLocalAddress()
        ? InetAddress.getLocalHost().getCanonicalHostName()
        : bindHost();
  }
}
