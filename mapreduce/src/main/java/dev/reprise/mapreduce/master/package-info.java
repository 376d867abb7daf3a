/**
 * What MapReduce adds to an ApplicationMaster: Hadoop's client protocol, and the job's last acts.
 */
@NullMarked
package dev.reprise.mapreduce.master;

import org.jspecify.annotations.NullMarked;
