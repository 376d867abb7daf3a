/** MapReduce as one kind of job. */
@NullMarked
package dev.reprise.mapreduce;

import org.jspecify.annotations.NullMarked;
