/** MapReduce as one kind of job in a session, on workers that outlast it. */
@NullMarked
package dev.reprise.mapreduce.session;

import org.jspecify.annotations.NullMarked;
