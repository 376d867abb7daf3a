/** One run of every benchmark, with the table of goals. */
@NullMarked
package dev.reprise.bench.all;

import org.jspecify.annotations.NullMarked;
