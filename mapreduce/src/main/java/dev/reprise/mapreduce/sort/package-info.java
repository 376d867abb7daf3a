/** Sorts map output as Hadoop does, but faster. */
@NullMarked
package dev.reprise.mapreduce.sort;

import org.jspecify.annotations.NullMarked;
