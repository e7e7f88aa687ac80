/**
 * One application in ordinary incidents, with the starter and without.
 *
 * <p>{@code Incidents} has the scripts. A {@code Drill} plays each on a {@code Scene}, which sends {@code Traffic} and
 * upsets the {@code Database} or its {@code Relay}, and a {@code Tally} counts what the clients saw. The {@code Store}
 * and its {@code Endpoints} run in a {@code StoreProcess}.
 */
@NullMarked
package io.fiberboot.benchmarks.incidents;

import org.jspecify.annotations.NullMarked;
