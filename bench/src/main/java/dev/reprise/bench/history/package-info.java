/** Reading a finished job's history, and moving about in it. */
@NullMarked
package dev.reprise.bench.history;

import org.jspecify.annotations.NullMarked;
