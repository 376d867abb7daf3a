/** The questions that a debugger asks of a history. Start reading at {@code Recording}. */
@NullMarked
package dev.reprise.recovery.debug;

import org.jspecify.annotations.NullMarked;
