/**
 * What the debugger needs to know of MapReduce: its settings, its counters and Hadoop's histories.
 */
@NullMarked
package dev.reprise.mapreduce.debug;

import org.jspecify.annotations.NullMarked;
