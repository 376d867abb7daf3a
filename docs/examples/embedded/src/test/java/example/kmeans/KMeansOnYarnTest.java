package example.kmeans;

import static org.junit.jupiter.api.Assertions.assertNotNull;

import java.io.File;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class KMeansOnYarnTest {
  @Test
  void goesOnAfterAKill(@TempDir Path folder) throws Exception {
    String settings = System.getenv("HADOOP_CONF_DIR");
    assertNotNull(settings, "HADOOP_CONF_DIR must name the settings of a running cluster");
    String classPath = settings + File.pathSeparator + System.getProperty("java.class.path");
    Crash.killAndResume(folder, classPath, MainOnYarn.class);
  }
}
