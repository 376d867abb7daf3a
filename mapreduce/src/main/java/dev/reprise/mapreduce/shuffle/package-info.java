/** Brings map output to a reducer, which hears of finished maps by push. */
@NullMarked
package dev.reprise.mapreduce.shuffle;

import org.jspecify.annotations.NullMarked;
