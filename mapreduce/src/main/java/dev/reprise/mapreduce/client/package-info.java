/** Reprise behind Hadoop's own client classes. */
@NullMarked
package dev.reprise.mapreduce.client;

import org.jspecify.annotations.NullMarked;
