package dev.reprise.guest;

import dev.reprise.api.Task;
import dev.reprise.api.TaskScope;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The code of the guest's stages. */
final class Tasks {
  private Tasks() {}

  static final class Greet implements Task {
    @Override
    public byte[] run(TaskScope scope) throws IOException {
      scope.count("greetings", 1);
      return Guest.bytes(Files.readString(scope.file("greeting")) + "-" + scope.index());
    }
  }

  /** The first attempt leaves the file "began", and waits for "open". Any other ends at once. */
  static final class Gated implements Task {
    @Override
    public byte[] run(TaskScope scope) throws IOException, InterruptedException {
      Path folder = Path.of(scope.setting("folder"));
      Files.writeString(folder.resolve("began"), "");
      while (scope.attempt() == 0 && !Files.exists(folder.resolve("open"))) {
        scope.progress(0.5, "waiting");
        Thread.sleep(10);
      }
      return Guest.bytes("attempt " + scope.attempt());
    }
  }
}
