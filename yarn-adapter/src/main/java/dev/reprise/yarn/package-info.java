/** Reprise as a YARN application: its submission, its master, and workers in containers. */
@NullMarked
package dev.reprise.yarn;

import org.jspecify.annotations.NullMarked;
