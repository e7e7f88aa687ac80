/** The threads that run turns. Not for applications. */
@NullMarked
package io.fiberboot.internal.carrier;

import org.jspecify.annotations.NullMarked;
