package dev.reprise.system.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** What a program printed. */
record Printout(String out, String err) {
  /** These count the framework's own work, or measure time and memory. */
  private static final Set<String> VARYING_GROUPS = Set.of("File System Counters", "Job Counters");

  private static final String VARYING = "(GC time|CPU time|.*[Mm]emory \\(bytes|Total committed).*";

  long jobs() {
    return err.lines().filter(line -> line.startsWith("Running job: ")).count();
  }

  /** Each job's other counters as {@code name=value}, in the order in which Hadoop lists them. */
  List<String> counters() {
    List<String> counters = new ArrayList<>();
    String group = "";
    for (String line : err.lines().toList()) {
      if (line.matches("\t\t.*=-?\\d+")) {
        if (!VARYING_GROUPS.contains(group) && !line.strip().matches(VARYING)) {
          counters.add(line.strip());
        }
      } else {
        group = line.strip();
      }
    }
    return counters;
  }

  Printout without(String counter) {
    return new Printout(out, err.replaceAll("\t\t" + counter + "=\\d+\n", ""));
  }

  /** The lines of standard output that match. */
  List<String> lines(String pattern) {
    return out.lines().filter(line -> line.matches(pattern)).toList();
  }
}
