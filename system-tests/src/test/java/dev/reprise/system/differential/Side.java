package dev.reprise.system.differential;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.reprise.system.Launched;
import dev.reprise.system.RepriseCommand;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.util.ReflectionUtils;

/** One framework, and the folder in which its programs run. */
record Side(Path folder, List<String> settings, Map<String, String> environment) {
  Side(Path folder, List<String> settings) {
    this(folder, settings, new HashMap<>());
  }

  Launched start(String command, List<Object> arguments) throws IOException {
    List<Object> all = new ArrayList<>(List.of(command));
    all.addAll(settings);
    all.addAll(arguments);
    return new RepriseCommand(folder, environment).start(all.toArray());
  }

  /** All that lies below a folder, but for checksum files, by relative name. */
  SortedMap<String, String> contents(String name) throws IOException {
    Path root = folder.resolve(name);
    SortedMap<String, String> contents = new TreeMap<>();
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.skip(1).filter(file -> !file.toString().endsWith(".crc")).toList()) {
        contents.put(root.relativize(file).toString(), describe(file));
      }
    }
    return contents;
  }

  private static String describe(Path file) throws IOException {
    if (Files.isDirectory(file)) {
      return "a folder";
    }
    try (InputStream in = Files.newInputStream(file)) {
      String bytes = new String(in.readAllBytes(), ISO_8859_1);
      return bytes.startsWith("SEQ") ? records(file) : bytes;
    }
  }

  /** A sequence file's own bytes hold a random marker. */
  private static String records(Path file) throws IOException {
    Configuration conf = new Configuration();
    try (SequenceFile.Reader reader =
        new SequenceFile.Reader(
            conf, SequenceFile.Reader.file(new org.apache.hadoop.fs.Path(file.toUri())))) {
      Writable key = (Writable) ReflectionUtils.newInstance(reader.getKeyClass(), conf);
      Writable value = (Writable) ReflectionUtils.newInstance(reader.getValueClass(), conf);
      StringBuilder text = new StringBuilder("compression " + reader.getCompressionType() + "\n");
      while (reader.next(key, value)) {
        text.append(key).append('\t').append(value).append('\n');
      }
      return text.toString();
    }
  }
}
