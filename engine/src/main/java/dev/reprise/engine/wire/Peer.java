package dev.reprise.engine.wire;

import com.google.protobuf.MessageLite;

/** The far end of a line, as the master or a worker sees it. Sending never blocks or fails. */
public interface Peer {
  void send(MessageLite message);

  void hangUp();
}
