package dev.reprise.mapreduce.plan;

import dev.reprise.mapreduce.Settings;
import java.io.IOException;
import java.net.URL;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * Decides whether a class loader for each attempt can stand in for the fresh JVM that stock Hadoop
 * gives it. It looks for the cases in which the difference would be silent.
 */
final class FreshJvm {
  /** Hadoop and the JDK find these once for each JVM, and would miss the job's. */
  private static final Set<String> SERVICES =
      Set.of(
          "META-INF/services/org.apache.hadoop.io.compress.CompressionCodec",
          "META-INF/services/org.apache.hadoop.fs.FileSystem",
          "META-INF/services/org.apache.hadoop.security.token.TokenIdentifier",
          "META-INF/services/org.apache.hadoop.security.alias.CredentialProviderFactory",
          "META-INF/services/java.nio.charset.spi.CharsetProvider",
          "META-INF/services/java.nio.file.spi.FileSystemProvider",
          "META-INF/services/java.sql.Driver");

  private static final Pattern NATIVE_LIBRARY = Pattern.compile("\\.(so(\\.\\d+)*|dylib|jnilib)$");

  /** Hadoop's joins and database formats, and Avro, look classes up in their own loader. */
  private static final Pattern OWN_LOOKUP =
      Pattern.compile(
          "org\\.apache\\.(hadoop\\.mapred(uce)?\\.(lib\\.)?(join|db)|avro\\.(mapred|mapreduce|hadoop))\\.\\w+");

  /** The settings that name the code of a job, under either API. */
  private static final Pattern JOB_CODE =
      Pattern.compile(
          "mapreduce\\.job\\.(map|reduce|combine|partitioner|inputformat|outputformat)\\.class"
              + "|mapred\\.(mapper|map\\.runner|reducer|combiner|partitioner|input\\.format|output\\.format)\\.class");

  /** Those, and the ones for keys, comparators, chains and multiple inputs. */
  private static final Pattern CLASS_SETTING =
      Pattern.compile("(mapred|chain).*\\.(class(\\.\\d+)?|mappers|formats|mapclass)");

  private static final Pattern CLASS_NAME = Pattern.compile("[\\w$]+(\\.[\\w$]+)*");

  private static final Pattern HADOOPS_OWN =
      Pattern.compile("org\\.apache\\.hadoop\\.(mapred|mapreduce|examples|streaming|tools)\\..*");

  private FreshJvm() {}

  /**
   * Why each attempt needs a JVM of its own, if it does.
   *
   * @param jobClassPath the entries that only the job brings
   * @param shared has what a worker's JVM has before any attempt
   */
  static Optional<String> findReason(
      Configuration conf, List<Path> jobClassPath, ClassLoader shared) throws IOException {
    if (!Settings.reusesWorkers(conf)) {
      return Optional.of(Settings.REUSE_WORKERS + " is false");
    }
    for (String key :
        List.of(
            MRJobConfig.MAPREDUCE_JOB_CLASSLOADER,
            MRJobConfig.MAPREDUCE_JOB_USER_CLASSPATH_FIRST)) {
      if (conf.getBoolean(key, false)) {
        return Optional.of(key + " is true");
      }
    }
    Set<String> giveaways = new HashSet<>(SERVICES);
    Set<String> namedClasses = new TreeSet<>();
    for (Map.Entry<String, String> setting : conf) {
      String key = setting.getKey();
      if (!key.startsWith("mapred") && !key.startsWith("chain") && !key.startsWith("fs.")) {
        continue;
      }
      String value = setting.getValue().strip();
      Matcher lookup = OWN_LOOKUP.matcher(value);
      if (key.startsWith("mapred") && lookup.find()) {
        return Optional.of("it uses " + lookup.group());
      }
      if (JOB_CODE.matcher(key).matches()
          && !HADOOPS_OWN.matcher(value).matches()
          && shared.getResource(fileOf(value)) != null) {
        return Optional.of(
            value
                + " is on Hadoop's own class path, where its static fields would outlive an attempt");
      }
      if (CLASS_SETTING.matcher(key).matches()) {
        CLASS_NAME
            .matcher(value)
            .results()
            .map(MatchResult::group)
            .filter(HADOOPS_OWN.asMatchPredicate().negate())
            .forEach(namedClasses::add);
      }
      // A file system is cached beyond the attempt whose loader it came from.
      if (key.startsWith("fs.")
          && key.endsWith(".impl")
          && shared.getResource(fileOf(value)) == null) {
        giveaways.add(fileOf(value));
      }
    }
    for (Path entry : jobClassPath) {
      Optional<String> reason = findReason(entry, giveaways, shared);
      if (reason.isPresent()) {
        return reason;
      }
    }
    return OwnLookups.find(namedClasses, jobClassPath);
  }

  private static Optional<String> findReason(Path entry, Set<String> giveaways, ClassLoader shared)
      throws IOException {
    List<String> names = namesIn(entry);
    Optional<URL> twin =
        names.stream()
            .filter(name -> name.endsWith(".class") && !name.endsWith("-info.class"))
            .findFirst()
            .filter(name -> !HADOOPS_OWN.matcher(name.replace('/', '.')).matches())
            .map(shared::getResource);
    if (twin.isPresent() && twin.get().getPath().contains("/" + entry.getFileName() + "!/")) {
      return Optional.of(
          entry.getFileName()
              + " is on Hadoop's own class path too, where its static fields would outlive an attempt");
    }
    return names.stream()
        .filter(name -> giveaways.contains(name) || NATIVE_LIBRARY.matcher(name).find())
        .findFirst()
        .map(name -> "its files include " + name);
  }

  private static String fileOf(String className) {
    return className.replace('.', '/') + ".class";
  }

  private static List<String> namesIn(Path entry) throws IOException {
    if (Files.isDirectory(entry)) {
      // Deep enough for a service file, or a library inside an unpacked archive.
      try (Stream<Path> files = Files.walk(entry, 3, FileVisitOption.FOLLOW_LINKS)) {
        return files.map(file -> entry.relativize(file).toString()).toList();
      }
    }
    try (ZipFile jar = new ZipFile(entry.toFile())) {
      return jar.stream().map(ZipEntry::getName).toList();
    } catch (ZipException e) {
      // A class loader passes over it too.
      return List.of();
    }
  }
}
