/** The jobs that are timed, and their inputs. */
@NullMarked
package dev.reprise.bench.workload;

import org.jspecify.annotations.NullMarked;
