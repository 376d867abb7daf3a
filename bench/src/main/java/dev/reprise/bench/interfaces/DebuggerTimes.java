package dev.reprise.bench.interfaces;

import dev.reprise.bench.cluster.Child;
import dev.reprise.bench.cluster.RepriseCalls;
import dev.reprise.bench.history.ScriptedJob;
import dev.reprise.bench.support.Folders;
import dev.reprise.recovery.Excerpt;
import dev.reprise.recovery.LocalFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Times the debugger's commands and its page on a history with real counters. */
record DebuggerTimes(RepriseCalls reprise, Timings timings) {
  void measure(int tasks) throws Exception {
    Path folder = Folders.recreate(reprise.work().resolve("history"));
    Excerpt.write(new LocalFolder(folder), ScriptedJob.ID, new ScriptedJob(tasks, 1));
    String history = folder.resolve(ScriptedJob.ID + ".events").toString();
    for (String command : List.of("replay", "explain", "what-if", "trace", "events")) {
      timings.repeat("`reprise " + command + "`", () -> run(command, history));
    }
    timings.repeat("`reprise diff`", () -> run("diff", history, history));

    Child server = reprise.start("ui-" + tasks, "ui", history);
    try {
      Site page = new Site(server);
      timings.repeat(
          "The page's three questions",
          () -> {
            for (String question : List.of("moment", "timeline", "explanation")) {
              page.get("api/v1/page/" + question);
            }
          });
    } finally {
      server.kill();
    }
  }

  private void run(String... arguments) throws IOException, InterruptedException {
    reprise.children().runSilently(arguments[0], reprise.command(arguments));
  }
}
