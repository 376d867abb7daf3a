package dev.reprise.guest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.api.Runner;
import dev.reprise.api.TaskScope;

/** A runner whose result is its payload and then its inputs. */
public final class Joiner extends Runner {
  static final String NAME = "joiner";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  protected byte[] run(byte[] payload, TaskScope scope) throws InterruptedException {
    scope.count("joins", 1);
    return Guest.bytes(
        new String(payload, UTF_8)
            + scope.inputs("greet").stream().map(input -> new String(input, UTF_8)).toList());
  }
}
