/**
 * Waiting in priority order: {@code FiberMutex} with its {@code FiberCondition}, and {@code FiberSemaphore}. All three keep their
 * queue in {@code Waiters}.
 */
@NullMarked
package io.fiberboot.sync;

import org.jspecify.annotations.NullMarked;
