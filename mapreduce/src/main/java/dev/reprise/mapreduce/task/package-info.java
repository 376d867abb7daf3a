/** Runs Hadoop's own tasks and committers inside a reused worker. */
@NullMarked
package dev.reprise.mapreduce.task;

import org.jspecify.annotations.NullMarked;
