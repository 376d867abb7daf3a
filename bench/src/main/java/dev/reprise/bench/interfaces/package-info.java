/** How long the commands, REST, the Java API and the page take, as a job grows. */
@NullMarked
package dev.reprise.bench.interfaces;

import org.jspecify.annotations.NullMarked;
