/** Sessions on YARN: starting, finding and stopping one, and its master. */
@NullMarked
package dev.reprise.yarn.session;

import org.jspecify.annotations.NullMarked;
