package dev.reprise.cli;

import dev.reprise.mapreduce.JobConfs;
import dev.reprise.mapreduce.Settings;
import dev.reprise.mapreduce.plan.JobClassPath;
import dev.reprise.recovery.LocalFolder;
import java.io.IOException;
import java.io.Writer;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.jar.JarFile;
import java.util.zip.ZipException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.util.RunJar;
import org.apache.hadoop.util.ShutdownHookManager;
import picocli.CommandLine.Option;

/**
 * Runs a job jar's main class, as {@code hadoop jar} does, but on Reprise and by default locally.
 */
final class Program {
  private static final String DEFAULTS = "reprise-command.xml";

  @Option(
      names = "-D",
      paramLabel = "KEY=VALUE",
      description = "A setting, for programs that do not read -D themselves.")
  private Map<String, String> settings = new LinkedHashMap<>();

  /** The class that the jar's manifest names, if it names one. */
  static Optional<String> mainClassOf(Path jar) throws IOException {
    if (!Files.isRegularFile(jar)) {
      throw new IOException(jar + ": no such jar");
    }
    try (JarFile file = new JarFile(jar.toFile())) {
      return Optional.ofNullable(file.getManifest())
          .map(manifest -> manifest.getMainAttributes().getValue("Main-Class"));
    } catch (ZipException e) {
      throw new IOException(jar + " is not a jar: " + e.getMessage(), e);
    }
  }

  void setUnlessGiven(String key, String value) {
    settings.putIfAbsent(key, value);
  }

  void run(Path jar, String className, List<String> arguments)
      throws IOException, ReflectiveOperationException {
    Path scratch = Files.createTempDirectory("reprise-jar-");
    ShutdownHookManager.get().addShutdownHook(new LocalFolder(scratch)::deleteAllOrWarn, 1);
    RunJar.unJar(jar.toFile(), scratch.toFile(), JobConf.UNPACK_JAR_PATTERN_DEFAULT);
    List<URL> classPath = new ArrayList<>(List.of(jar.toUri().toURL()));
    classPath.addAll(List.of(JobClassPath.expand(".:classes/:lib/*", scratch.toFile())));
    ClassLoader loader =
        new URLClassLoader(classPath.toArray(URL[]::new), Program.class.getClassLoader());
    Thread.currentThread().setContextClassLoader(loader);
    addDefaults(scratch);
    mainMethod(jar, className.replace('/', '.'), loader)
        .invoke(null, (Object) arguments.toArray(String[]::new));
  }

  /** Added after Hadoop's own resources, so that it outranks a cluster's choice of framework. */
  private void addDefaults(Path scratch) throws IOException {
    Configuration defaults = new JobConf(false);
    defaults.set(MRConfig.FRAMEWORK_NAME, Settings.FRAMEWORK);
    String target = System.getenv().getOrDefault(TargetOption.VARIABLE, "");
    defaults.set(Settings.TARGET, target.isBlank() ? "local" : target);

    Settings.checkStorable(settings.entrySet());
    settings.forEach(defaults::set);
    try (Writer out = Files.newBufferedWriter(scratch.resolve(DEFAULTS))) {
      defaults.writeXml(out);
    }
    JobConfs.loadHadoopDefaults();
    Configuration.addDefaultResource(DEFAULTS);
  }

  private static Method mainMethod(Path jar, String className, ClassLoader loader)
      throws IOException {
    try {
      Method main = Class.forName(className, false, loader).getMethod("main", String[].class);
      if (!Modifier.isStatic(main.getModifiers())) {
        throw new NoSuchMethodException();
      }
      main.setAccessible(true);
      return main;
    } catch (ClassNotFoundException e) {
      throw new IOException(jar + " has no class " + className, e);
    } catch (NoSuchMethodException e) {
      throw new IOException(className + " has no method public static void main(String[])", e);
    } catch (LinkageError e) {
      throw new IOException(className + " cannot be loaded: " + e, e);
    }
  }
}
