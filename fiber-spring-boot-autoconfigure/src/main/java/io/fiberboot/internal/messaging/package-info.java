/**
 * Has a message listener's container learn the real outcome of an annotated method.
 *
 * <ul>
 *   <li>{@code Broker} knows a listener by its annotations and interfaces. Its {@code ListenerMethod} makes the calls,
 *       and a {@code Redelivery} keeps refusals from the container.
 *   <li>RabbitMQ's simple and direct containers need more for a future, which {@code RabbitContainers} adds: a
 *       {@code BatchSettlement} for a producer's batch, and {@code Deliveries} that end before the channel closes.
 * </ul>
 */
@NullMarked
package io.fiberboot.internal.messaging;

import org.jspecify.annotations.NullMarked;
