package dev.reprise.bench.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;

/**
 * The loop of a measured JVM: a line in, a number out. The benchmark decides what runs when, so
 * that every contender is treated alike.
 */
public final class Requests {
  /** Does what a line asks for, and returns a figure. */
  public interface Measurement {
    double take(String request) throws Exception;
  }

  /** Runs a job to its end, and throws unless it has succeeded. */
  public interface Work {
    void run() throws Exception;
  }

  private final PrintStream answers = System.out;

  /** Claims standard output: what a library prints from now on goes to the log. */
  public Requests() {
    System.setOut(System.err);
  }

  /** Returns when the input ends. */
  public void answer(Measurement measurement) throws Exception {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String request = in.readLine(); request != null; request = in.readLine()) {
      answers.println(measurement.take(request));
      answers.flush();
    }
  }

  public static double millisOf(Work work) throws Exception {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e6;
  }
}
