package dev.reprise.mapreduce.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FreshJvmTest {
  @TempDir Path folder;
  private final Configuration conf = new Configuration(false);

  private Path jar(String name, String entry) throws IOException {
    Path jar = folder.resolve(name);
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
      out.putNextEntry(new JarEntry(entry));
    }
    return jar;
  }

  private Optional<String> reason(Path jobJar, Path sharedJar) throws IOException {
    try (URLClassLoader shared = new URLClassLoader(new URL[] {sharedJar.toUri().toURL()}, null)) {
      return FreshJvm.findReason(conf, List.of(jobJar), shared);
    }
  }

  @Test
  void aPlainJobReusesWorkersEvenIfItBundlesALibraryOfHadoops() throws IOException {
    conf.set("mapreduce.job.map.class", "com.example.Count");

    assertThat(
            reason(
                jar("job.jar", "org/slf4j/Logger.class"),
                jar("slf4j.jar", "org/slf4j/Logger.class")))
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "META-INF/services/org.apache.hadoop.io.compress.CompressionCodec",
        "linux/libfast.so.1",
        "com/example/Store.class"
      })
  void codecsNativeCodeAndFileSystemsInTheJobsJarNeedAFreshJvm(String entry) throws IOException {
    conf.set("fs.store.impl", "com.example.Store");

    assertThat(reason(jar("job.jar", entry), jar("hadoop.jar", "other")))
        .contains("its files include " + entry);
  }

  @ParameterizedTest
  @ValueSource(strings = {"mapreduce.job.map.class", "mapred.reducer.class"})
  void jobCodeOnHadoopsClassPathNeedsAFreshJvmUnlessItIsHadoopsOwn(String key) throws IOException {
    Path job = jar("job.jar", "other");
    conf.set(key, "com.example.Count");
    assertThat(reason(job, jar("user.jar", "com/example/Count.class")).orElseThrow())
        .startsWith("com.example.Count is on Hadoop's own class path");

    conf.set(key, "org.apache.hadoop.examples.Count");
    assertThat(reason(job, jar("examples.jar", "org/apache/hadoop/examples/Count.class")))
        .isEmpty();
  }

  @Test
  void aLibraryThatIsOnBothClassPathsNeedsAFreshJvm() throws IOException {
    Path library = jar("library.jar", "com/example/Cache.class");

    assertThat(reason(library, library).orElseThrow())
        .startsWith("library.jar is on Hadoop's own class path too");
  }

  @Test
  void hadoopsJoinsNeedAFreshJvm() throws IOException {
    conf.set(
        "mapreduce.job.inputformat.class",
        "org.apache.hadoop.mapreduce.lib.join.CompositeInputFormat");

    assertThat(reason(jar("job.jar", "other"), jar("hadoop.jar", "other")))
        .contains("it uses org.apache.hadoop.mapreduce.lib.join.CompositeInputFormat");
  }

  @ParameterizedTest
  @ValueSource(strings = {"mapreduce.job.map.class", "mapreduce.chain.mapper.mapper.class.1"})
  void codeThatLeadsToTheSystemClassLoaderNeedsAFreshJvm(String key) throws IOException {
    Path hadoop = jar("hadoop.jar", "other");
    conf.set(key, Caller.class.getName());
    assertThat(reason(jarOf(Caller.class), hadoop)).isEmpty();

    assertThat(reason(jarOf(Caller.class, Finder.class), hadoop))
        .contains(Finder.class.getName() + " uses java.lang.ClassLoader.getSystemResource");
  }

  @Test
  void aClassThatTheJobDoesNotLeadToHasNoSay() throws IOException {
    conf.set("mapreduce.job.map.class", "com.example.Count");

    assertThat(reason(jarOf(Finder.class), jar("hadoop.jar", "other"))).isEmpty();
  }

  @Test
  void aDamagedClassIsLeftForTheTaskToReport() throws IOException {
    conf.set("mapreduce.job.map.class", "com.example.Count");

    assertThat(reason(jar("job.jar", "com/example/Count.class"), jar("hadoop.jar", "other")))
        .isEmpty();
  }

  private Path jarOf(Class<?>... classes) throws IOException {
    Path jar = Files.createTempFile(folder, "job", ".jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
      for (Class<?> type : classes) {
        String name = type.getName().replace('.', '/') + ".class";
        out.putNextEntry(new JarEntry(name));
        try (InputStream in = type.getClassLoader().getResourceAsStream(name)) {
          in.transferTo(out);
        }
      }
    }
    return jar;
  }

  static final class Caller {
    URL call() {
      return new Finder().find();
    }
  }

  static final class Finder {
    /** The long takes two places in the constant pool. */
    URL find() {
      return ClassLoader.getSystemResource(Long.toString(1L << 40));
    }
  }
}
