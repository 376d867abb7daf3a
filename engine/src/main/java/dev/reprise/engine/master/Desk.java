package dev.reprise.engine.master;

import dev.reprise.engine.wire.Line;
import dev.reprise.proto.ToMaster;
import java.net.ProtocolException;
import reactor.core.publisher.Mono;

/** Answers what a trusted line asks of a session, and a plain master has no answer to. */
public interface Desk {
  /** One line's business. */
  interface Visit {
    /** The line's next message waits until the result completes. */
    Mono<Void> handle(ToMaster message);

    /** The line has ended. */
    default void end() {}
  }

  Desk NONE = line -> message -> Mono.error(new ProtocolException("this master is no session"));

  Visit open(Line<ToMaster> line);
}
