/**
 * Reprise as a library. Open an {@link dev.reprise.api.Engine} on a folder, describe a {@link
 * dev.reprise.api.Graph} of stages whose code is a {@link dev.reprise.api.Task}, and submit it.
 */
@NullMarked
package dev.reprise.api;

import org.jspecify.annotations.NullMarked;
