package dev.reprise.engine.standalone;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.proto.LogRequest;
import dev.reprise.proto.LogTail;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeLogsTest {
  @TempDir Path node;

  private NodeLogs logs() {
    return new NodeLogs(node.resolve("logs"), 10);
  }

  private Path write(String worker, String file, String text, long time) throws IOException {
    Path log = Files.createDirectories(logs().folderOf(worker)).resolve(file);
    return Files.setLastModifiedTime(Files.writeString(log, text), FileTime.fromMillis(time));
  }

  private LogTail read(String worker, String file) {
    return logs()
        .read(LogRequest.newBuilder().setWorker(worker).setFile(file).setMaxBytes(4).build());
  }

  @Test
  void onlyTheEndOfAFileInAWorkersFolderIsRead() throws IOException {
    Path log = write("w", "stdout", "beginning and end.", 0);
    Path secret = Files.writeString(node.resolve("secret"), "key");
    Files.createSymbolicLink(log.resolveSibling("link"), secret);

    assertThat(read("w", "stdout").getText().toStringUtf8()).isEqualTo("end.");
    assertThat(read("w", "stderr").hasText()).isFalse();
    assertThat(read("w", "link").hasText()).isFalse();
    assertThat(read("..", "secret").hasText()).isFalse();
    assertThat(read("w", "../../secret").hasText()).isFalse();
  }

  @Test
  void theOldestGoFirstButNoFileThatALiveWorkerKeepsOpen() throws IOException {
    Path open = write("live", "stdout", "far more than the bound", 1_000);
    Path oldAttempt = write("live", "stdout_1", "12345", 2_000);
    write("gone", "stdout", "12345", 3_000);
    Path recent = write("ended", "stdout", "12345", 4_000);
    Path latest = write("live", "stdout_2", "12345", 5_000);
    Path huge = write("live", "stdout_3", "far more than the bound", 6_000);

    logs().trim("live"::equals);

    assertThat(open).exists();
    assertThat(recent).exists();
    assertThat(latest).exists();
    assertThat(oldAttempt).doesNotExist();
    assertThat(huge).doesNotExist();
    assertThat(logs().folderOf("gone")).doesNotExist();
  }
}
