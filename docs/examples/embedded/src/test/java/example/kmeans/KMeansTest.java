package example.kmeans;

import java.nio.file.Path;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class KMeansTest {
  @ParameterizedTest
  @ValueSource(strings = {"threads", "workers"})
  void goesOnAfterAKill(String target, @TempDir Path folder) throws Exception {
    Crash.killAndResume(folder, System.getProperty("java.class.path"), Main.class, target);
  }
}
