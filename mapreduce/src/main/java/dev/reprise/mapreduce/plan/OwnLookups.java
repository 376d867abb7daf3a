package dev.reprise.mapreduce.plan;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Finds code that expects the job's jars on the JVM's own class path. It follows the job's classes
 * only within their organisation's packages, since most large libraries mention such a look-up
 * somewhere and never depend on it.
 */
final class OwnLookups {
  private static final Pattern LOOKUP =
      Pattern.compile(
          "java/lang/ClassLoader\\.getSystem\\w+"
              + "|org/apache/hadoop/mapred(uce)?/(lib/)?(join|db)/.*"
              + "|org/apache/hadoop/io/file/tfile/.*");
  private static final String CLASS_PATH_PROPERTY = "java.class.path";

  private OwnLookups() {}

  /** Names one such use by these classes, or by those that they lead to. */
  static Optional<String> find(Collection<String> classNames, List<Path> jobClassPath)
      throws IOException {
    List<URL> entries = new ArrayList<>();
    for (Path entry : jobClassPath) {
      entries.add(entry.toUri().toURL());
    }
    Deque<String> waiting = new ArrayDeque<>();
    classNames.forEach(name -> waiting.add(name.replace('.', '/')));
    Set<String> seen = new HashSet<>(waiting);
    try (URLClassLoader job = new URLClassLoader(entries.toArray(URL[]::new), null)) {
      while (!waiting.isEmpty()) {
        String name = waiting.remove();
        ClassFile file = read(job, name);
        Optional<String> use =
            file.strings().contains(CLASS_PATH_PROPERTY)
                ? Optional.of(CLASS_PATH_PROPERTY)
                : file.uses(LOOKUP).findFirst();
        if (use.isPresent()) {
          return Optional.of(name.replace('/', '.') + " uses " + use.get());
        }
        for (String reached : file.classes()) {
          if (reached.startsWith(organisationOf(name)) && seen.add(reached)) {
            waiting.add(reached);
          }
        }
      }
    }
    return Optional.empty();
  }

  private static ClassFile read(URLClassLoader job, String name) throws IOException {
    String resource = name + ".class";
    try (InputStream in =
        job.findResource(resource) == null ? null : job.getResourceAsStream(resource)) {
      return ClassFile.parse(in == null ? new byte[0] : in.readAllBytes());
    }
  }

  /** The first two packages of a name, such as {@code com/example/}, or as many as it has. */
  private static String organisationOf(String name) {
    int first = name.indexOf('/');
    return name.substring(0, Math.max(first, name.indexOf('/', first + 1)) + 1);
  }
}
