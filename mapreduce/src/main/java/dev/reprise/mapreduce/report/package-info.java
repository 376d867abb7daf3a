/** A job's events in the terms of Hadoop's clients and its history server. */
@NullMarked
package dev.reprise.mapreduce.report;

import org.jspecify.annotations.NullMarked;
