package dev.reprise.engine.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.reprise.recovery.LocalFolder;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/**
 * A class-data sharing archive for the JVMs that have one class path. The first of them lists the
 * classes that it loads, in {@link #LIST}. Once the archive is built from that, the others start
 * with the arguments in {@link #OPTIONS}, and map those classes ready parsed and verified.
 *
 * @param folder of this class path and this Java alone
 * @param classPath with wildcards, and with relative entries as this process would find them
 */
public record ClassArchive(Path folder, String classPath) {
  public static final String LIST = "classes";
  public static final String OPTIONS = "options";

  public static final String ARCHIVE = "classes.jsa";
  private static final String TRIES = "tries";
  private static final int MAX_TRIES = 3;

  /** A shorter list is of a JVM that did not get as far as its work. */
  private static final int LEAST_CLASSES = 2_000;

  private static final Duration PATIENCE = Duration.ofMinutes(1);

  /**
   * Builds the archive, unless there is one of the jars as they are now, or another process is
   * building it, or that has failed too often. It takes some seconds.
   *
   * @return whether it built one
   */
  public boolean update() throws IOException, InterruptedException {
    try (FileChannel file = FileChannel.open(folder.resolve("lock"), CREATE, WRITE);
        FileLock lock = file.tryLock()) {
      return lock != null && isDue() && build();
    }
  }

  /** Counts a try, since the process may be killed in the middle of it. */
  private boolean isDue() throws IOException {
    String stamp = stamp();
    Path file = folder.resolve(TRIES);
    long tries =
        Files.exists(file) ? Files.readAllLines(file).stream().filter(stamp::equals).count() : 0;
    if (tries == 0) {
      // A JVM would refuse the old archive, and then go without even the JDK's own.
      Files.deleteIfExists(folder.resolve(OPTIONS));
    }
    if (Files.exists(folder.resolve(OPTIONS)) || tries >= MAX_TRIES || !hasList()) {
      return false;
    }
    Files.write(file, Collections.nCopies((int) tries + 1, stamp));
    return true;
  }

  /** Of all that a JVM checks before it accepts the archive. */
  private String stamp() throws IOException {
    List<Path> files = new ArrayList<>(List.of(ThisJava.HOME.resolve("lib/modules")));
    for (String entry : entries()) {
      ClassPathEntries.expand(Path.of(entry)).stream()
          .filter(Files::isRegularFile)
          .forEach(files::add);
    }
    StringBuilder facts = new StringBuilder();
    for (Path file : files) {
      facts
          .append(file.toRealPath())
          .append(Files.size(file))
          .append(Files.getLastModifiedTime(file));
    }
    return UUID.nameUUIDFromBytes(facts.toString().getBytes(UTF_8)).toString();
  }

  private boolean hasList() throws IOException {
    Path list = folder.resolve(LIST);
    if (Files.exists(list) && Files.readAllLines(list).size() < LEAST_CLASSES) {
      Files.delete(list);
    }
    return Files.exists(list);
  }

  private boolean build() throws IOException, InterruptedException {
    String shareable = shareableClassPath();
    String listed = Files.readString(folder.resolve(LIST));
    // Its JVM may have been killed in the middle of a line.
    Path list =
        Files.writeString(
            folder.resolve("whole"), listed.substring(0, listed.lastIndexOf('\n') + 1));
    Path draft = folder.resolve("draft.jsa");
    Process dump =
        new ProcessBuilder(
                ThisJava.COMMAND,
                "-Xshare:dump",
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "-XX:SharedClassListFile=" + list,
                "-XX:SharedArchiveFile=" + draft,
                "-cp",
                shareable)
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile())
            .start();
    try {
      if (!dump.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS) || dump.exitValue() != 0) {
        throw new IOException("Java did not write the archive; see " + folder.resolve("log"));
      }
    } finally {
      dump.destroyForcibly();
    }

    // A JVM would crash on an archive that a power cut had left half written.
    LocalFolder files = new LocalFolder(folder);
    files.force(draft.getFileName().toString());
    files.rename(draft.getFileName().toString(), ARCHIVE);
    String options =
        ArgumentFiles.textOf(
            List.of("-XX:SharedArchiveFile=" + folder.resolve(ARCHIVE), "-cp", shareable));
    files.publish(OPTIONS, file -> file.append(options.getBytes(Charset.defaultCharset())));
    return true;
  }

  /**
   * Java archives no class that comes after a folder, and Hadoop's folder of settings has to stay
   * ahead of its jars. So a jar that points to the folder takes its place.
   */
  private String shareableClassPath() throws IOException {
    List<String> entries = new ArrayList<>(entries());
    for (int index = 0; index < entries.size(); index++) {
      String entry = entries.get(index);
      if (!entry.endsWith("*") && !entry.endsWith(".jar") && new File(entry).isAbsolute()) {
        entries.set(index, pointerTo(entry, index + ".jar").toString());
      }
    }
    return String.join(File.pathSeparator, entries);
  }

  /** Never rewritten, since a JVM that is starting may be about to open it. */
  private Path pointerTo(String target, String name) throws IOException {
    LocalFolder files = new LocalFolder(folder);
    if (!files.exists(name)) {
      String uri = new File(target).toURI().toASCIIString();
      Manifest manifest = new Manifest();
      manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
      manifest
          .getMainAttributes()
          .put(
              Attributes.Name.CLASS_PATH,
              uri.endsWith("/") || new File(target).isFile() ? uri : uri + "/");
      ByteArrayOutputStream jar = new ByteArrayOutputStream();
      new JarOutputStream(jar, manifest).close();
      files.publish(name, file -> file.append(jar.toByteArray()));
    }
    return folder.resolve(name);
  }

  private List<String> entries() {
    return List.of(classPath.split(File.pathSeparator, -1));
  }
}
