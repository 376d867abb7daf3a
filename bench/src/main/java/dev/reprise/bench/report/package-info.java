/** Statistics, tables and the description of the machine, for any benchmark. */
@NullMarked
package dev.reprise.bench.report;

import org.jspecify.annotations.NullMarked;
