/** Turns a staged MapReduce job into stages, pools and the JVMs of their workers. */
@NullMarked
package dev.reprise.mapreduce.plan;

import org.jspecify.annotations.NullMarked;
