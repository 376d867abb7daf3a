package dev.reprise.system.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import dev.reprise.system.RepriseCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a release consists of. */
class TarballIT {
  private static final String VERSION = System.getProperty("reprise.version");

  @TempDir static Path folder;
  private static Path top;

  @BeforeAll
  static void unpack() throws Exception {
    Path tarball = RepriseCommand.HOME.resolve("cli/target/reprise-" + VERSION + ".tar.gz");
    assertThat(tarball).as("the tarball, which -Dquick leaves out").exists();
    Path place = Files.createDirectory(folder.resolve("my tools"));
    run(0, "tar", "xzf", tarball, "-C", place);
    assertThat(Folders.names(place)).containsExactly("reprise-" + VERSION);
    top = place.resolve("reprise-" + VERSION);
  }

  private static Launched run(int status, Object... command) throws Exception {
    ProcessBuilder builder =
        new ProcessBuilder(Stream.of(command).map(Object::toString).toList())
            .directory(folder.toFile());
    builder.environment().clear();
    builder.environment().put("PATH", "/usr/bin:/bin");
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("REPRISE_OPTS", "-Duser.home=" + folder);
    try (Launched process = new Launched(builder, folder)) {
      return process.expectExit(status);
    }
  }

  @Test
  void theMainJobRunsThroughASymlinkFromAnotherFolder() throws Exception {
    Path link =
        Files.createSymbolicLink(
            folder.resolve("reprise"), folder.relativize(top.resolve("bin/reprise")));

    run(0, link, "example", "wordcount", top.resolve("docs"), "out");

    assertThat(Folders.partLines(folder.resolve("out")))
        .anyMatch(line -> line.startsWith("Reprise\t"));
    assertThat(run(0, link, "classpath").out().strip().split(":", -1))
        .allMatch(jar -> jar.startsWith(top + "/lib/"));
    assertThat(run(0, link, "--version").out()).isEqualTo("Reprise " + VERSION + "\n");
    assertThat(run(1, "env", "JAVA_HOME=" + folder, link).err()).contains("install Java 17");
  }

  @Test
  void aMisspeltFolderOfSettingsIsPointedOut() throws Exception {
    assertThat(
            run(0, "env", "HADOOP_CONF_DIR=missing", top.resolve("bin/reprise"), "--version").err())
        .contains("HADOOP_CONF_DIR is no folder");
  }

  @Test
  void onceWarmedTheCommandAndItsWorkersStartFromAClassArchive() throws Exception {
    // Java 17 archives no class from a path with a space.
    run(0, "cp", "-al", top, "plain");
    Path reprise = folder.resolve("plain/bin/reprise");
    run(0, reprise, "warm");

    // With this option, a JVM that cannot use its archive does not start.
    String strict = "-Xshare:on -Xlog:class+load:file=" + folder.resolve("loaded-%p");
    run(
        0,
        "env",
        "JAVA_TOOL_OPTIONS=" + strict,
        reprise,
        "example",
        "wordcount",
        "-Dreprise.local.workers=1",
        top.resolve("LICENSE"),
        "warm-out");

    assertThat(Folders.find(folder, "loaded-.*"))
        .hasSize(2)
        .allSatisfy(
            log -> assertThat(log).content().contains(".JobConf source: shared objects file"));
  }

  @Test
  void theShellCompletesACommand() throws Exception {
    String tab =
        "source \"$0\"; COMP_LINE='reprise subm'; COMP_WORDS=(reprise subm); COMP_CWORD=1;"
            + " _complete_reprise; echo \"${COMPREPLY[@]}\"";

    assertThat(run(0, "bash", "-c", tab, top.resolve("completion/reprise.bash")).out())
        .isEqualTo("submit\n");
  }

  @Test
  void eachBundledLibraryHasItsLicenceNamed() throws IOException {
    String list = Files.readString(top.resolve("licenses/THIRD-PARTY.txt"));

    assertThat(Folders.names(top.resolve("hadoop")))
        .hasSizeGreaterThan(50)
        .allSatisfy(jar -> assertThat(list).contains(":" + jar.replace(".jar", ":")));
    assertThat(list).contains(":rocksdbjni:", ":reactor-core:", ":protobuf-java:", ":picocli:");
    assertThat(Folders.find(top.resolve("licenses"), "NOTICE.*")).isNotEmpty();
    assertThat(Folders.names(top.resolve("licenses")))
        .contains("netty-NOTICE.txt", "re2j.txt", "rocksdb-natives.txt");
    assertThat(top.resolve("LICENSE")).exists();
  }

  @Test
  void theJavadocShowsTheApiAndTheExtensionPointsAlone() throws IOException {
    assertThat(entries("javadoc"))
        .contains(
            "dev/reprise/api/Engine.html",
            "dev/reprise/engine/TaskRunner.html",
            "dev/reprise/engine/ResourceProvider.html")
        .noneMatch(name -> name.matches(".*/(Services|master|embedded|worker)\\b.*"));
    assertThat(entries("sources")).contains("dev/reprise/api/Engine.java");
  }

  private static List<String> entries(String classifier) throws IOException {
    String name = "engine/target/reprise-engine-" + VERSION + "-" + classifier + ".jar";
    try (JarFile jar = new JarFile(RepriseCommand.HOME.resolve(name).toFile())) {
      return jar.stream().map(JarEntry::getName).toList();
    }
  }
}
