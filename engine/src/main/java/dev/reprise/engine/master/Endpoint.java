package dev.reprise.engine.master;

import java.net.InetAddress;
import java.util.List;

/**
 * Where a master can be reached.
 *
 * @param host the name under which others reach it
 * @param bindHost the address that it listens on
 * @param ports of which it takes the first that is free; zero is any
 * @param encrypts whether its lines are encrypted
 */
public record Endpoint(String host, String bindHost, Iterable<Integer> ports, boolean encrypts) {
  public static Endpoint loopback() {
    String address = InetAddress.getLoopbackAddress().getHostAddress();
    return new Endpoint(address, address, List.of(0), false);
  }
}
