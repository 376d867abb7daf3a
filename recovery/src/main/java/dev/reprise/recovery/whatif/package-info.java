/** Speculation, decided again over a recorded job. */
@NullMarked
package dev.reprise.recovery.whatif;

import org.jspecify.annotations.NullMarked;
