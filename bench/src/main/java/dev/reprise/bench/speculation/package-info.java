/** Speculation policies compared on modelled clusters, with the real rules and operator. */
@NullMarked
package dev.reprise.bench.speculation;

import org.jspecify.annotations.NullMarked;
