/** Histories of any format as streams of events, and ways to name a part of one. */
@NullMarked
package dev.reprise.recovery.source;

import org.jspecify.annotations.NullMarked;
