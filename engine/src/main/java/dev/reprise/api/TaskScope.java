package dev.reprise.api;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** What an attempt knows and can report. Safe for any thread. */
public interface TaskScope {
  /** The id of its job. */
  String job();

  /** Which of its stage's tasks this is, from zero. */
  int index();

  /** How many tasks its stage has. */
  int tasks();

  /** A number that no other attempt of this task has. */
  int attempt();

  /**
   * A value given to {@link Stage#set}.
   *
   * @throws IllegalArgumentException if there is none
   */
  String setting(String name);

  /** This task's part of what was given to {@link Stage#payloads}; empty if nothing was. */
  byte[] payload();

  /** The results of a stage that this one is after, by index. After each, there is just one. */
  List<byte[]> inputs(String stage) throws InterruptedException;

  /** A file given to {@link Graph#file}, read-only and on this machine. */
  Path file(String name) throws IOException;

  /**
   * Reports how far it is, from 0 to 1, and its counters so far. It is cheap, and a sign of life.
   */
  void progress(double fraction, String status);

  /** Adds to a counter. The job's total is over the attempts whose results count. */
  void count(String counter, long amount);

  /**
   * Whether it should give up. Its thread is then interrupted too, and a worker process ends two
   * seconds later.
   */
  boolean isCancelled();

  /**
   * Blocks until no other attempt of this task can be past this call, so that this one may publish
   * its output.
   */
  void awaitCommit() throws InterruptedException;
}
