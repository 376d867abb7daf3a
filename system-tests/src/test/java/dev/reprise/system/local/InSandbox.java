package dev.reprise.system.local;

import dev.reprise.system.RepriseCommand;
import dev.reprise.system.jobs.Gates;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a sandbox of its own. */
abstract class InSandbox {
  Sandbox box;
  Gates gates;
  RepriseCommand reprise;

  @BeforeEach
  void openSandbox(@TempDir Path folder) throws Exception {
    box = new Sandbox(folder);
    gates = box.gates;
    reprise = box.reprise;
  }

  @AfterEach
  void closeSandbox() {
    box.close();
  }
}
