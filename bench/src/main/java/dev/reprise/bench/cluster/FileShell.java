package dev.reprise.bench.cluster;

import dev.reprise.bench.support.Requests;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FsShell;

/** Runs each line of its input as {@code hadoop fs} would, and answers with the exit status. */
public final class FileShell {
  private FileShell() {}

  public static void main(String[] args) throws Exception {
    Requests requests = new Requests();
    FsShell shell = new FsShell(new Configuration());
    requests.answer(line -> shell.run(line.split(" ", -1)));
  }
}
