package dev.reprise.system.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.JobJar;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import javax.tools.ToolProvider;

/** A job's files. Those of all editions have the same names, and their edition's name inside. */
record Edition(String name, Path folder) {
  static Edition in(Path parent, String name) throws IOException {
    return new Edition(name, Files.createDirectory(parent.resolve(name)));
  }

  Path jobJar() throws IOException, URISyntaxException {
    return withClass(JobJar.create(folder), "InJar");
  }

  Path library() throws IOException {
    return withClass(folder.resolve("library.jar"), "InLibrary");
  }

  Path file() throws IOException {
    return Files.writeString(folder.resolve("file.txt"), name);
  }

  Path archive() throws IOException {
    Path archive = folder.resolve("archive.zip");
    try (FileSystem entries = open(archive)) {
      Files.writeString(entries.getPath("packed.txt"), name);
    }
    return archive;
  }

  /** Adds a class, and a resource that is named after it. */
  private Path withClass(Path jar, String type) throws IOException {
    Path source =
        Files.writeString(
            folder.resolve(type + ".java"),
            "public class %s { public String toString() { return \"%s\"; } }"
                .formatted(type, name));
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", "-cp", folder.toString(), source.toString()))
        .isZero();
    try (FileSystem entries = open(jar)) {
      Files.copy(folder.resolve(type + ".class"), entries.getPath(type + ".class"));
      Files.writeString(entries.getPath(type + ".txt"), name);
    }
    return jar;
  }

  private static FileSystem open(Path zip) throws IOException {
    return FileSystems.newFileSystem(zip, Map.of("create", "true"));
  }
}
