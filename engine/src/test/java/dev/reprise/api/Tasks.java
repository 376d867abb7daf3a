package dev.reprise.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The code of the jobs that the tests of the public API run. */
final class Tasks {
  private Tasks() {}

  static byte[] bytes(Object value) {
    return value.toString().getBytes(UTF_8);
  }

  static String text(byte[] bytes) {
    return new String(bytes, UTF_8);
  }

  static final class Nothing implements Task {
    @Override
    public byte[] run(TaskScope scope) {
      return null;
    }
  }

  static final class Square implements Task {
    @Override
    public byte[] run(TaskScope scope) {
      scope.count("squares", 1);
      return bytes(scope.index() * scope.index());
    }
  }

  static final class Add implements Task {
    @Override
    public byte[] run(TaskScope scope) throws InterruptedException {
      return bytes(
          scope.inputs(scope.setting("of")).stream()
              .mapToLong(input -> Long.parseLong(text(input)))
              .sum());
    }
  }

  static final class Echo implements Task {
    @Override
    public byte[] run(TaskScope scope) throws IOException {
      return bytes(text(scope.payload()) + Files.readString(scope.file("greeting")));
    }
  }

  /** Publishes a file, and fails if another task of its stage is at work. */
  static final class Alone implements Task {
    @Override
    public byte[] run(TaskScope scope) throws IOException, InterruptedException {
      Path gates = Path.of(scope.setting("gates"));
      Files.createFile(gates.resolve("busy"));
      scope.awaitCommit();
      Files.move(gates.resolve("busy"), gates.resolve("published-" + scope.index()));
      return null;
    }
  }

  /** Fails its first attempts, as many as the setting says. */
  static final class Flaky implements Task {
    @Override
    public byte[] run(TaskScope scope) {
      scope.count("runs", 1);
      if (scope.attempt() < Integer.parseInt(scope.setting("failures"))) {
        throw new IllegalStateException("attempt " + scope.attempt() + " is unlucky");
      }
      return bytes(scope.attempt());
    }
  }

  /**
   * The task whose index the setting names leaves a mark, and waits for the file "open". The rest
   * return at once.
   */
  static final class Gated implements Task {
    @Override
    public byte[] run(TaskScope scope) throws IOException, InterruptedException {
      Path gates = Path.of(scope.setting("gates"));
      if (scope.index() == Integer.parseInt(scope.setting("held"))) {
        Files.writeString(gates.resolve("began-" + scope.attempt()), "");
        try {
          while (!Files.exists(gates.resolve("open"))) {
            Thread.sleep(5);
          }
        } finally {
          Files.writeString(gates.resolve(scope.isCancelled() ? "cancelled" : "ended"), "");
        }
      }
      return bytes(scope.index());
    }
  }
}
