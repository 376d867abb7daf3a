package dev.reprise.mapreduce.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.engine.worker.WorkerProcess;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class LastWordsTest {
  @Test
  void aStackTraceBecomesItsFirstLineAndRootCause() {
    String trace =
        WorkerProcess.stackTrace(
            new IOException(
                "outer", new RuntimeException("middle", new ArithmeticException("/ by zero"))));

    assertThat(LastWords.gist("map task 0 failed: " + trace))
        .isEqualTo(
            "map task 0 failed: java.io.IOException: outer, caused by java.lang.ArithmeticException: / by zero");
  }

  @Test
  void aCauseThatTheFirstLineNamesIsNotRepeated() {
    String trace =
        WorkerProcess.stackTrace(new RuntimeException(new ClassNotFoundException("Missing")));

    assertThat(LastWords.gist(trace))
        .isEqualTo("java.lang.RuntimeException: java.lang.ClassNotFoundException: Missing");
  }

  @Test
  void otherTextIsJoinedIntoOneLine() {
    assertThat(LastWords.gist("it exited:\nUnrecognized option"))
        .isEqualTo("it exited: Unrecognized option");
  }
}
