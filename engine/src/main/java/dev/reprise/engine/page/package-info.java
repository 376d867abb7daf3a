/** The web page, as routes over a history. Its files are resources of this package. */
@NullMarked
package dev.reprise.engine.page;

import org.jspecify.annotations.NullMarked;
