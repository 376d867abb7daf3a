package dev.reprise.system;

import dev.reprise.system.jobs.ProbeJob;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;

/** Packs the test jobs as a user's jar, so that their classes are nowhere else. */
public final class JobJar {
  private JobJar() {}

  public static Path create(Path folder) throws IOException, URISyntaxException {
    return pack(ProbeJob.class.getPackageName(), folder.resolve("jobs.jar"));
  }

  /** Packs a package of the tests, with the packages below it. */
  public static Path pack(String packageName, Path jar) throws IOException, URISyntaxException {
    Path classes =
        Path.of(ProbeJob.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
        Stream<Path> files = Files.walk(classes.resolve(packageName.replace('.', '/')))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        out.putNextEntry(new JarEntry(classes.relativize(file).toString()));
        Files.copy(file, out);
      }
    }
    return jar;
  }
}
