/**
 * Waiting for a limited resource, such as a group's permit or a pool's connection.
 *
 * <p>Each caller brings a {@code Ticket} to the resource's {@code Gate}, which keeps those that must wait in a {@code Line}
 * and has the {@code Holders} inherit their priority. What is particular to the resource is its {@code GrantPolicy}, and a
 * {@code Review} of whatever changes without an event.
 */
@NullMarked
package io.fiberboot.internal.gate;

import org.jspecify.annotations.NullMarked;
