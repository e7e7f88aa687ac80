/**
 * Has a message listener's container learn the real outcome of an annotated method. {@code Listeners} knows a listener
 * and checks it at start-up, and a {@code ListenerMethod} makes its calls.
 */
@NullMarked
package io.fiberboot.internal.messaging;

import org.jspecify.annotations.NullMarked;
