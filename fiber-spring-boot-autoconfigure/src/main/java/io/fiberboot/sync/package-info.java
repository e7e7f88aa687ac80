/** A mutex and a semaphore that serve their waiters in priority order. */
@NullMarked
package io.fiberboot.sync;

import org.jspecify.annotations.NullMarked;
