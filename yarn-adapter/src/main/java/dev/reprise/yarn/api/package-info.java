/** Targets on YARN for an embedded engine. */
@NullMarked
package dev.reprise.yarn.api;

import org.jspecify.annotations.NullMarked;
