/**
 * Connections in priority order, and statements that stop when their fiber is cancelled. An application calls nothing
 * here.
 *
 * <ul>
 *   <li>Getting in: {@code DataSourcePostProcessor} puts a {@code ConnectionSource} in front of each data source bean.
 *       For HikariCP that is a {@code HikariSource}, which keeps the pool's meters true with {@code HikariMeters}.
 *       {@code RefreshExemptions} keeps Spring Cloud from taking the proxy for another kind of bean.
 *   <li>The order: each {@code Claim} waits at the {@code ConnectionGate}. Its {@code PoolPolicy} keeps room for nested
 *       claims and for others, and its {@code PoolReview} ends the waits that lead nowhere. {@code HolderReport}
 *       tells what those who have a connection are doing.
 *   <li>Cancellation: {@code BorrowedConnection} has the rules, which {@code JdbcProxy}, {@code ConnectionProxy} and {@code GuardedStreams}
 *       apply to each call; {@code CallKind} says which, and {@code ProxyClasses} writes the methods.
 *       A {@code Stoppable} call is a {@code DriverCall} or a {@code PoolCall}. {@code Vendor} has what differs
 *       between drivers.
 * </ul>
 */
@NullMarked
package io.fiberboot.jdbc;

import org.jspecify.annotations.NullMarked;
