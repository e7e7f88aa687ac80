/**
 * A service that is asked for more than it can do, by clients that give up.
 *
 * <p>A {@code Surge} sends {@code Callers} to the {@code Desk}, which runs in another process.
 */
@NullMarked
package io.fiberboot.benchmarks.overload;

import org.jspecify.annotations.NullMarked;
