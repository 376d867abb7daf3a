package dev.reprise.engine.master;

import com.google.protobuf.ByteString;
import dev.reprise.engine.wire.Tls;
import dev.reprise.recovery.Rendezvous;
import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a master can be reached.
 *
 * @param host the name under which others reach it
 * @param bindHost the address that it listens on
 * @param ports of which it takes the first that is free; zero is any
 * @param encrypts whether its lines are encrypted under their secret
 * @param tls null unless its ports use TLS
 * @param webPort of its HTTP server, which is bound before it starts; zero for none
 */
public record Endpoint(
    String host,
    String bindHost,
    Iterable<Integer> ports,
    boolean encrypts,
    @Nullable Tls tls,
    int webPort) {
  public static Endpoint loopback() {
    String address = InetAddress.getLoopbackAddress().getHostAddress();
    return new Endpoint(address, address, List.of(0), false, null, 0);
  }

  /** For a master whose workers are all in its own process. */
  public static Endpoint none() {
    return new Endpoint("", "", List.of(), false, null, 0);
  }

  public Endpoint withWebPort(int port) {
    return new Endpoint(host, bindHost, ports, encrypts, tls, port);
  }

  Rendezvous.Address address(long epoch, int port) {
    return new Rendezvous.Address(
        epoch, host, port, webPort, tls == null ? ByteString.EMPTY : tls.certificate());
  }
}
