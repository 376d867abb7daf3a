package dev.reprise.cli;

import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/**
 * The programs in Hadoop's examples jar. They are called directly, because the jar's own driver
 * turns every error into a stack trace and exit status 255.
 */
final class Examples {
  private static final String PACKAGE = "org.apache.hadoop.examples.";
  static final String DRIVER = PACKAGE + "ExampleDriver";

  private static final SortedMap<String, String> CLASSES =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry("aggregatewordcount", "AggregateWordCount"),
              Map.entry("aggregatewordhist", "AggregateWordHistogram"),
              Map.entry("bbp", "BaileyBorweinPlouffe"),
              Map.entry("dbcount", "DBCountPageView"),
              Map.entry("distbbp", "pi.DistBbp"),
              Map.entry("grep", "Grep"),
              Map.entry("join", "Join"),
              Map.entry("multifilewc", "MultiFileWordCount"),
              Map.entry("pentomino", "dancing.DistributedPentomino"),
              Map.entry("pi", "QuasiMonteCarlo"),
              Map.entry("randomtextwriter", "RandomTextWriter"),
              Map.entry("randomwriter", "RandomWriter"),
              Map.entry("secondarysort", "SecondarySort"),
              Map.entry("sort", "Sort"),
              Map.entry("sudoku", "dancing.Sudoku"),
              Map.entry("teragen", "terasort.TeraGen"),
              Map.entry("terasort", "terasort.TeraSort"),
              Map.entry("teravalidate", "terasort.TeraValidate"),
              Map.entry("wordcount", "WordCount"),
              Map.entry("wordmean", "WordMean"),
              Map.entry("wordmedian", "WordMedian"),
              Map.entry("wordstandarddeviation", "WordStandardDeviation")));

  private Examples() {}

  static String classOf(String name, CommandSpec command) {
    String className = CLASSES.get(name);
    if (className == null) {
      throw new ParameterException(
          command.commandLine(), "There is no example '" + name + "'. " + choices());
    }
    return PACKAGE + className;
  }

  static String choices() {
    return "Name one of these: " + String.join(", ", CLASSES.keySet());
  }
}
