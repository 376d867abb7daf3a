/** A framework that uses each extension point, through nothing but the public API. */
@NullMarked
package dev.reprise.guest;

import org.jspecify.annotations.NullMarked;
