/** How long a master takes to recover a very large job. */
@NullMarked
package dev.reprise.bench.recovery;

import org.jspecify.annotations.NullMarked;
