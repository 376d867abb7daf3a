package dev.reprise.engine.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClassArchiveIT {
  private static final Path JAVA_HOME = Path.of(System.getProperty("java.home"));
  private static final String RESOURCE = "setting.txt";

  @TempDir Path root;
  private Path folder;
  private Path jar;
  private ClassArchive archive;

  /** Prints the first copy of the resource on its class path. */
  public static final class Reader {
    private Reader() {}

    public static void main(String[] args) throws IOException {
      System.out.write(Reader.class.getResourceAsStream("/" + RESOURCE).readAllBytes());
      System.out.flush();
    }
  }

  @BeforeEach
  void install() throws IOException {
    folder = Files.createDirectory(root.resolve("class archive"));
    Path settings = Files.createDirectory(root.resolve("my settings"));
    Files.writeString(settings.resolve(RESOURCE), "of the folder");
    jar = Files.createDirectory(root.resolve("lib")).resolve("reader.jar");
    String reader = Reader.class.getName().replace('.', '/');
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
        InputStream code = Reader.class.getResourceAsStream("/" + reader + ".class")) {
      out.putNextEntry(new JarEntry(reader + ".class"));
      code.transferTo(out);
      out.putNextEntry(new JarEntry(RESOURCE));
      out.write("of the jar".getBytes(UTF_8));
    }
    List<String> classes = new ArrayList<>(List.of(reader));
    classes.addAll(Collections.nCopies(2_000, "java/lang/Object"));
    Files.write(folder.resolve(ClassArchive.LIST), classes);
    archive = new ClassArchive(folder, settings + File.pathSeparator + root.resolve("lib/*"));
  }

  @Test
  void aJvmMapsItsClassesAndStillFindsTheFolderOfSettingsFirst() throws Exception {
    assertThat(archive.update()).isTrue();

    assertThat(runReader()).isEqualTo("of the folder");
    assertThat(root.resolve("loaded")).content().contains("$Reader source: shared objects file");
    assertThat(archive.update()).isFalse();
  }

  @Test
  void aChangedJarGetsANewArchive() throws Exception {
    archive.update();
    Files.setLastModifiedTime(jar, FileTime.fromMillis(1_000_000));

    assertThat(archive.update()).isTrue();
    assertThat(runReader()).isEqualTo("of the folder");
  }

  @Test
  void theListOfAJvmThatDiedEarlyIsLeftToTheNextOne() throws Exception {
    Files.writeString(folder.resolve(ClassArchive.LIST), "java/lang/Object\njava/la");

    assertThat(archive.update()).isFalse();
    assertThat(folder.resolve(ClassArchive.LIST)).doesNotExist();
    assertThat(folder.resolve(ClassArchive.OPTIONS)).doesNotExist();
  }

  /** Fails if Java refuses the archive. */
  private String runReader() throws Exception {
    Process java =
        new ProcessBuilder(
                JAVA_HOME.resolve("bin/java").toString(),
                "-Xshare:on",
                "-Xlog:class+load:file=loaded",
                "@" + folder.resolve(ClassArchive.OPTIONS),
                Reader.class.getName())
            .directory(root.toFile())
            .redirectError(root.resolve("errors").toFile())
            .start();
    String output = new String(java.getInputStream().readAllBytes(), UTF_8);
    assertThat(java.waitFor()).as(output + Files.readString(root.resolve("errors"))).isZero();
    return output;
  }
}
