package dev.reprise.bench.all;

import dev.reprise.bench.support.BenchFailure;
import dev.reprise.bench.support.Progress;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;

/** The Markdown of a whole run, printed as it grows. A failure becomes a paragraph of it. */
final class Document {
  /** Something that measures. */
  interface Step {
    void run() throws IOException, InterruptedException;
  }

  private final PrintStream out;
  private final String headingSuffix;
  private final List<String> failures = new ArrayList<>();

  Document(PrintStream out, String headingSuffix) {
    this.out = out;
    this.headingSuffix = headingSuffix;
  }

  void heading(String title) {
    paragraph("## " + title + headingSuffix);
  }

  void paragraph(String text) {
    out.print(text.strip() + "\n\n");
    out.flush();
  }

  /** Returns whether the step succeeded. */
  boolean attempt(String name, Step step) throws InterruptedException {
    try {
      step.run();
      return true;
    } catch (IOException | RuntimeException e) {
      String failure = name + " failed: " + (e instanceof BenchFailure ? e.getMessage() : e);
      failures.add(name);
      Progress.say(failure);
      paragraph("**" + failure + "**");
      return false;
    }
  }

  /** The names of the steps that failed. */
  List<String> failures() {
    return List.copyOf(failures);
  }
}
