package dev.reprise.system.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a JVM holds on to, as seen from outside. */
record Footprint(long pid, Path scratch) {
  Map<String, Long> measure() throws IOException, InterruptedException {
    Map<String, Long> figures = new LinkedHashMap<>();
    // The second collection frees what was waiting to be finalised.
    ask("GC.run");
    String histogram = ask("GC.class_histogram");
    figures.put("heap after GC, KB", figure(histogram, "Total\\s+\\d+\\s+(\\d+)") / 1_024);
    figures.put("metaspace, KB", figure(ask("GC.heap_info"), "Metaspace\\s+used (\\d+)K"));
    figures.put("threads", entries("task"));
    figures.put("descriptors", entries("fd"));
    // For whoever has to find out what grew.
    Files.writeString(
        Files.createTempFile(scratch, pid + "-", ".txt"), histogram + ask("Thread.print"));
    return figures;
  }

  private String ask(String command) throws IOException, InterruptedException {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    try (Launched tool =
        new Launched(new ProcessBuilder(jcmd, Long.toString(pid), command), scratch)) {
      return tool.expectExit(0).out();
    }
  }

  private static long figure(String text, String pattern) {
    Matcher found = Pattern.compile(pattern).matcher(text);
    assertThat(found.find()).as("%s is in:%n%s", pattern, text).isTrue();
    return Long.parseLong(found.group(1));
  }

  private long entries(String folder) throws IOException {
    try (Stream<Path> entries = Files.list(Path.of("/proc", Long.toString(pid), folder))) {
      return entries.count();
    }
  }
}
