package dev.reprise.system.jobs.session;

import dev.reprise.system.jobs.Gates;
import dev.reprise.system.jobs.ProbeJob;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.ClassUtil;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/**
 * Runs {@link ProbeJob} many times, with two maps and a reducer, and prints each one's number and
 * exit status. Each passes the gate {@code submit} first.
 *
 * <p>Arguments: JOBS AT_ONCE FOLDER. The outputs are the subfolders 0, 1 and so on.
 */
public final class ManyProbes extends Configured implements Tool {
  public static final int MAPS = 2;
  public static final String OWN_JARS = "probe.own-jars";

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new ManyProbes(), args));
  }

  @Override
  public int run(String[] args) throws Exception {
    Path folder = Files.createDirectories(Path.of(args[2]));
    List<Callable<String>> jobs = new ArrayList<>();
    for (int index = 0; index < Integer.parseInt(args[0]); index++) {
      int number = index;
      jobs.add(() -> number + " " + probe(number, folder));
    }
    ExecutorService threads = Executors.newFixedThreadPool(Integer.parseInt(args[1]));
    for (Future<String> outcome : threads.invokeAll(jobs)) {
      System.out.println(outcome.get());
    }
    return 0;
  }

  private int probe(int number, Path folder) throws Exception {
    Configuration conf = new Configuration(getConf());
    Gates.of(conf).pass("submit", number, "job" + number);
    Path jar = folder.resolve(number + ".jar");
    if (conf.getBoolean(OWN_JARS, false)) {
      writeUniqueJar(jar);
      conf.set(MRJobConfig.JAR, jar.toString());
    }
    ProbeJob job = new ProbeJob();
    job.setConf(conf);
    int status = job.run(new String[] {"" + MAPS, "1", folder.resolve("" + number).toString()});
    Files.deleteIfExists(jar);
    return status;
  }

  private static void writeUniqueJar(Path jar) throws IOException {
    Files.copy(Path.of(ClassUtil.findContainingJar(ProbeJob.class)), jar);
    try (FileSystem entries = FileSystems.newFileSystem(jar)) {
      Files.writeString(entries.getPath("name"), jar.toString());
    }
  }
}
