/** What a task and a job cost in the embedded engine, against other control planes. */
@NullMarked
package dev.reprise.bench.engine;

import org.jspecify.annotations.NullMarked;
