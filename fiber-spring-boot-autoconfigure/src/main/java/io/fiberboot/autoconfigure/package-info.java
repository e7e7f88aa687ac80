/** Turns {@code fiber.*} settings into beans, and ties the schedulers to the life of the application context. */
@NullMarked
package io.fiberboot.autoconfigure;

import org.jspecify.annotations.NullMarked;
