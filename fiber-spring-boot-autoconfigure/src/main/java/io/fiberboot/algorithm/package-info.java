/**
 * The built-in policies for who runs next, written against the public API as a user's own would be.
 *
 * <ul>
 *   <li>{@code RoundRobin} has a {@code PriorityReadyQueue} for each carrier, which keeps Boost.Fiber's order among equals.
 *   <li>{@code SharedWork} has one {@code SharedQueue}, and {@code WorkStealing} one for each carrier. That is a locked
 *       {@code TimeSharingQueue}, with {@code TimeShares} for the lower priorities, {@code PartyLines} and a {@code PartyTurn} for tenants, and
 *       an {@code EqualsOrder} with its {@code StartFloor} for the rest.
 *   <li>Both queues keep each priority's fibers in a {@code Lane}, and find it in {@code Lanes}.
 * </ul>
 */
@NullMarked
package io.fiberboot.algorithm;

import org.jspecify.annotations.NullMarked;
