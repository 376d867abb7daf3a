package dev.reprise.engine.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.blob.Blobs;
import dev.reprise.engine.worker.JobLoaders;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLDecoder;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipOutputStream;

/** This JVM's class path, for workers elsewhere. */
public final class ClassPaths {
  private static final long MAX_FOLDER_BYTES = 128 << 20;

  /** Every worker has Reprise, and none uses RocksDB. */
  private static final Pattern WORKERS_OWN =
      Pattern.compile(
          "(rocksdbjni.*|reprise(-(proto|state-machine|events|recovery|engine|yarn-adapter|mapreduce)(-\\d.*)?)?)\\.jar");

  private ClassPaths() {}

  /**
   * The entries that exist. A launcher may have a loader of its own, so the places of the given
   * classes and of that loader come first.
   */
  public static List<Path> own(Collection<Class<?>> classes) throws IOException {
    List<URL> places = new ArrayList<>();
    for (Class<?> type : classes) {
      Optional.ofNullable(type.getProtectionDomain().getCodeSource())
          .map(CodeSource::getLocation)
          .ifPresent(places::add);
    }
    if (Thread.currentThread().getContextClassLoader() instanceof URLClassLoader launchers) {
      places.addAll(List.of(launchers.getURLs()));
    }
    Set<Path> entries = new LinkedHashSet<>();
    for (URL place : places) {
      add(place, entries);
    }
    for (String entry : System.getProperty("java.class.path", "").split(File.pathSeparator, -1)) {
      if (!entry.isEmpty()) {
        add(Path.of(entry), entries);
      }
    }
    return List.copyOf(entries);
  }

  private static void add(URL place, Set<Path> entries) throws IOException {
    if (place.getProtocol().equals("file")) {
      // A URL, unlike a URI, may hold a space as it is.
      add(Path.of(URLDecoder.decode(place.getPath().replace("+", "%2B"), UTF_8)), entries);
    }
  }

  /** A jar's manifest may name more, which would not be found beside its copy. */
  private static void add(Path entry, Set<Path> entries) throws IOException {
    if (Files.exists(entry)
        && entries.add(entry.toAbsolutePath().normalize())
        && Files.isRegularFile(entry)) {
      for (String named : namedByManifest(entry)) {
        add(new URL(entry.toRealPath().toUri().toURL(), named), entries);
      }
    }
  }

  private static List<String> namedByManifest(Path file) throws IOException {
    try (JarFile jar = new JarFile(file.toFile(), false)) {
      return Optional.ofNullable(jar.getManifest())
          .map(manifest -> manifest.getMainAttributes().getValue(Attributes.Name.CLASS_PATH))
          .filter(names -> !names.isBlank())
          .map(names -> List.of(names.strip().split("\\s+", -1)))
          .orElse(List.of());
    } catch (ZipException e) {
      // The JVM, too, passes over a file that is no jar.
      return List.of();
    }
  }

  public static List<Path> forSession(Collection<Class<?>> classes) throws IOException {
    return own(classes).stream()
        .filter(entry -> !WORKERS_OWN.matcher(String.valueOf(entry.getFileName())).matches())
        .toList();
  }

  /** Under names that a worker knows, and in order. */
  public static Map<String, Blobs.Source> asFiles(List<Path> entries) throws IOException {
    Map<String, Blobs.Source> files = new LinkedHashMap<>();
    for (Path entry : entries) {
      byte[] jar = Files.isDirectory(entry) ? jarOf(entry) : null;
      files.put(
          JobLoaders.CLASS_PATH + files.size(),
          () -> jar == null ? Files.newInputStream(entry) : new ByteArrayInputStream(jar));
    }
    return files;
  }

  /** The same bytes for the same content, so that a session need not be sent them again. */
  public static byte[] jarOf(Path folder) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream jar = new ZipOutputStream(bytes);
        Stream<Path> files = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      for (Path file : (Iterable<Path>) files.filter(Files::isRegularFile).sorted()::iterator) {
        if (bytes.size() + Files.size(file) > MAX_FOLDER_BYTES) {
          throw new RefusedException(
              "the class path's folder "
                  + folder
                  + " holds more than "
                  + (MAX_FOLDER_BYTES >> 20)
                  + " MB; name the job's jars with Graph.classPath");
        }
        ZipEntry entry = new ZipEntry(folder.relativize(file).toString());
        entry.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
        jar.putNextEntry(entry);
        Files.copy(file, jar);
      }
    }
    return bytes.toByteArray();
  }
}
