/** The journal and what is derived from it. docs/journal.md describes the format. */
@NullMarked
package dev.reprise.recovery;

import org.jspecify.annotations.NullMarked;
